#pragma once

#include <string_view>

#include "bindings/spec.h"
#include "diag/findings.h"

namespace bbc::core {

// Reads the text of spec.json. It reports every mistake of form and leaves out what is at fault;
// names are checked by ValidateSpec, which is worth calling even then.
Spec ReadSpec(std::string_view text, std::string_view file, Findings& findings);

}  // namespace bbc::core
