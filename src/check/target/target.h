#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// Checks the solved model against the spec's `target`, and each Backend slot's nodes against that
// slot's own.
void CheckTargets(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
