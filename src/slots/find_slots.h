#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// Reads each node's slot from its metadata into SlotPlan::used. A node whose metadata is at fault,
// or that a runtime could not dispatch, is reported and goes to SlotPlan::faulty.
void FindSlots(Compilation& compilation, Findings& findings);

// Gives each used slot its binding, and fills SlotPlan::bound. A role with no binding at all is
// left for validation to report.
void MatchBindings(Compilation& compilation, Findings& findings);

}  // namespace bbc::core
