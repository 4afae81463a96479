#pragma once

#include "compilation/compilation.h"

namespace bbc::core {

// Gives the solver one shared type for each port of each binding.
void AddSlotPorts(Compilation& compilation, const Remarks& remarks);
// Gives each slot node the rule of its binding and op.
void AssignSlotRules(Compilation& compilation, Findings& findings);
void RemarkOnBoundSlots(const Compilation& compilation, const Remarks& remarks);

}  // namespace bbc::core
