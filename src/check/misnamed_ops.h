#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// Warns of an entry under `ops` that fits no node and seems meant for an op without a rule. Other
// unused entries pass, as one spec may serve many models.
void CheckOpEntries(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
