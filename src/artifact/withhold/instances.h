#pragma once

#include <algorithm>
#include <span>

#include "absl/functional/function_ref.h"
#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

using FactOf = absl::FunctionRef<const Fact&(ValueId)>;

// Runtimes inline a function at each call, and so see more than what all calls share. Whether
// `test` holds for the facts of the main graph, or for those of any call of a function.
inline bool InAnyInstance(const Model& model, const Solution& solution, BodyId body,
                          absl::FunctionRef<bool(FactOf)> test) {
  const auto calls = solution.call_facts.find(body);
  if (calls == solution.call_facts.end()) {
    return test([&](ValueId id) -> const Fact& { return *solution.values[id].fact; });
  }
  const IdRange<ValueId> ids = model.bodies[body].values;
  return std::ranges::any_of(calls->second, [&](std::span<const Fact* const> facts) {
    return test([&](ValueId id) -> const Fact& { return *facts[ids.OffsetOf(id)]; });
  });
}

}  // namespace bbc::core
