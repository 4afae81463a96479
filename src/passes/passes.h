#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"
#include "diag/remarks.h"

namespace bbc::core {

// The four passes, in order. Each goes on past errors, and stays silent about their consequences.
void RefineSlots(Compilation& compilation, Findings& findings, const Remarks& remarks);
void Propagate(Compilation& compilation, Findings& findings, const Remarks& remarks);
void SolveTypes(Compilation& compilation, Findings& findings, const Remarks& remarks);
void Validate(const Compilation& compilation, Findings& findings, const Remarks& remarks);

}  // namespace bbc::core
