#pragma once

#include <string>

#include "compilation/compilation.h"
#include "diag/findings.h"

// Warnings about a model that runs, and says something false or holds something useless.
namespace bbc::core {

// What follows from sizes at which the model fails is no news.
bool FailsAtBoundSizes(const Findings& findings);

// Input dims that the requirements leave one size.
void LintDynamicDims(const Compilation& compilation, Findings& findings);
// Declared shapes and dim names that provably differ from the derived ones.
void LintDeclaredShapes(const Compilation& compilation, Findings& findings);
void LintDeprecatedOps(const Model& model, Findings& findings);
void LintUnknownModes(const Model& model, Findings& findings);
// Inputs, weights, nodes and functions: one warning for each of the four.
void LintUnusedParts(const Compilation& compilation, Findings& findings);
void LintDeadBranches(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
