#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

// Faults that show only on some data, or that give wrong results without failing.
namespace bbc::core {

// Runs all of the below. They read the solution that assumes nothing.
void CheckData(const Compilation& compilation, Findings& findings);

// Holds what the spec promises of each input's elements against what the model takes.
void CheckElementPromises(const Compilation& compilation, Findings& findings);
// Indices that no range of one input settles: running sums, and arithmetic on several inputs.
void CheckComputedIndices(const Compilation& compilation, Findings& findings);
void LintSelections(const Compilation& compilation, Findings& findings);
void LintNarrowingCasts(const Compilation& compilation, Findings& findings);
// Reshapes and Squeezes that suit the traced sizes only.
void LintTracedLayouts(const Compilation& compilation, Findings& findings);
void LintIgnoredRows(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
