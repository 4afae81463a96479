#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// The model must give what the spec's `outputs` ask for.
void CheckOutputs(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
