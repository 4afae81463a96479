#pragma once

#include <span>
#include <utility>
#include <vector>

#include "solve/rule.h"
#include "solve/solution.h"

namespace bbc::core {

using InputFacts = std::vector<std::pair<ValueId, const Fact*>>;

// The forms and shapes of an entry point's inputs. Their dims are added to the solution.
InputFacts MakeInputFacts(Solver& solver, std::span<const ValueId> inputs);

// With the number or the formula of each dim that the bindings give one.
const Fact* WithBoundDims(const Solution& solution, const Fact* fact);

}  // namespace bbc::core
