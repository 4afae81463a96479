#include "driver/simplify/shield.h"

#include <algorithm>
#include <iterator>

#include "artifact/withhold/withhold.h"

namespace bbc::core {

std::vector<ValueId> ValuesThatShield(const Compilation& before, const Compilation& after,
                                      const IdVector<NodeId, NodeId>& parents) {
  const auto in_before = [&](const std::vector<ValueId>& values) {
    std::vector<ValueId> earlier;
    for (const ValueId id : values) {
      if (!id) continue;
      const Value& value = after.model.values[id];
      // A folded constant has no parent, so the node that holds its graph stands in.
      const bool has_parent = value.producer && parents[value.producer];
      const NodeId node = has_parent ? value.producer : after.model.graphs[value.graph].owner;
      if (!node) continue;
      std::ranges::copy_if(before.model.nodes[parents[node]].outputs, std::back_inserter(earlier),
                           &ValueId::operator bool);
    }
    return earlier;
  };
  const Hazards hazards = HazardsOf(after);
  std::vector<ValueId> values = ValuesAround(before, {.exposed = in_before(hazards.exposed),
                                                      .misinferred = in_before(hazards.misinferred),
                                                      .in_place = in_before(hazards.in_place),
                                                      .fused = in_before(hazards.fused)});
  // A runtime knows all of a constant, wherever it stands.
  std::erase_if(values, [&](ValueId id) {
    if (!id) return true;
    const Value& value = before.model.values[id];
    return !value.producer || before.model.OpOf(value.producer).Is(OpProperty::kConstant);
  });
  return values;
}

}  // namespace bbc::core
