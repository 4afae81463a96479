#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// What a model must keep when it is rewritten under its bindings.
KeptRequirements RequirementsToKeep(const Compilation& compilation);

// Puts the kept requirements of a simplified model before those of its nodes, and reports the
// bindings that break one. They are restated in the model's present dims.
void KeepRequirements(Compilation& compilation, Findings& findings);

}  // namespace bbc::core
