#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// The model must accept the call that the bindings' feeds describe, if there are any.
void CheckFeeds(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
