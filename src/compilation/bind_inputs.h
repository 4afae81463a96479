#pragma once

#include "compilation/compilation.h"

namespace bbc::core {

// Hands the solver the spec's `inputs`, and those of its `dims` that are numbers or formulas.
void BindInputs(Compilation& compilation, Findings& findings);

// The entry of the spec's `dims` for an input dim, under either of its names. Null if it has none.
using BoundDim = std::pair<const std::string, DimSpec>;
const BoundDim* FindBoundDim(const Spec& spec, const InputDim& dim);

// After solving: that each input dim keeps to its range, its step and its formula.
std::vector<Cond> BoundRanges(const Spec& spec, const Solution& solution);

// Has the solution's DimEnv learn those of them that can hold. The caller opens a LearningScope.
void LearnBoundRanges(const Spec& spec, const Solution& solution);

// Each suggestion looks at all names, so a flood of mistakes gets only a few.
std::string HelpWithName(std::string_view name, std::span<const std::string_view> names,
                         const Findings& findings);

}  // namespace bbc::core
