#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// Where a change to one node's type ends several conflicts, as after a partial conversion to f16,
// gives one error that asks for that change in their place. The change is tried by solving again.
Findings BlameTypeCulprit(const Compilation& compilation, Findings found);

}  // namespace bbc::core
