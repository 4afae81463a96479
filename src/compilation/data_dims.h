#pragma once

#include <map>
#include <vector>

#include "bindings/spec.h"
#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

// Each symbol that data decides and some value's shape holds, with the value that brings it up.
std::map<SymbolId, ValueId> DataDimsOf(const Model& model, const Solution& solution);

// What the spec's `dims` promise of a size that data decides. Null if nothing.
const DimSpec* FindPromise(const Spec& spec, const Solution& solution, SymbolId symbol);

// All those promises, as conditions.
std::vector<Cond> PromisesAboutData(const Spec& spec, const Solution& solution);

}  // namespace bbc::core
