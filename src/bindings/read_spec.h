#pragma once

#include <string_view>

#include "bindings/document.h"
#include "bindings/spec.h"
#include "diag/findings.h"

namespace bbc::core {

// Reads the text of spec.json. It reports every mistake of form and leaves out what is at fault;
// names are checked by ValidateSpec, which is worth calling even then.
Spec ReadSpec(std::string_view text, std::string_view file, Findings& findings);

// The same, on top of what `spec` says already: an entry replaces the one of its name, a key of
// `target` that key alone, and `ops` are further overloads.
void AddToSpec(std::string_view text, std::string_view file, Spec& spec, Findings& findings);
void AddToSpec(const Document& document, const JsonValue& object, Spec& spec, Findings& findings);

}  // namespace bbc::core
