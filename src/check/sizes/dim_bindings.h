#pragma once

#include "compilation/compilation.h"

namespace bbc::core {

// After solving: each name under `dims`, and in a formula, must be that of a dim, and some sizes
// must meet all the entries.
void CheckDimBindings(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
