#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// What the solver `found`, and the requirements that rule out the bound sizes or all but empty
// inputs. Where a fixed dim is to blame for an error, the limit that it breaks takes its place.
Findings JudgeSizes(Compilation& compilation, Findings found);

}  // namespace bbc::core
