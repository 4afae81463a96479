#pragma once

#include "compilation/compilation.h"

namespace bbc::core {

// Hands the solver the spec's `inputs`, and those of its `dims` that are numbers.
void BindInputs(Compilation& compilation, Findings& findings);

// The entry of the spec's `dims` for an input dim, under either of its names. Null if it has none.
using BoundDim = std::pair<const std::string, DimSpec>;
const BoundDim* FindBoundDim(const Spec& spec, const InputDim& dim);

// After solving: that each dim with a range stays within it.
std::vector<Cond> BoundRanges(const Compilation& compilation);

// After solving: each name under `dims` must be that of an input's dim.
void CheckDimNames(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
