#include "artifact/withhold/folded_branches.h"

#include <algorithm>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "ir/walk_back.h"

namespace bbc::core {
namespace {

// The readers of a value in its own graph.
struct OwnReaders {
  bool need_elements = false;
  std::vector<NodeId> measuring;  // Nothing but its shape reaches a result through these.
};

IdVector<ValueId, OwnReaders> OwnReadersOf(const Model& model) {
  IdVector<ValueId, OwnReaders> readers(model.values.size());
  for (const Graph& graph : model.graphs) {
    for (const ValueId output : graph.outputs) {
      if (output) readers[output].need_elements = true;
    }
    for (const NodeId id : std::views::reverse(graph.nodes)) {
      const Node& node = model.nodes[id];
      const auto is_needed = [&](ValueId output) {
        return output && readers[output].need_elements;
      };
      const auto is_measured = [&](ValueId output) {
        return output && !readers[output].measuring.empty();
      };
      const bool measures = model.OpOf(id).Is(OpProperty::kReadsShape) ||
                            (std::ranges::none_of(node.outputs, is_needed) &&
                             std::ranges::any_of(node.outputs, is_measured));
      for (const ValueId input : node.inputs) {
        if (!input || model.values[input].graph != node.graph) continue;
        readers[input].need_elements |= !measures;
        if (measures) readers[input].measuring.push_back(id);
      }
    }
  }
  return readers;
}

void AddCaptured(const Model& model, GraphId inner, GraphId outer, std::vector<ValueId>& captured) {
  for (const NodeId node : model.graphs[inner].nodes) {
    for (const ValueId input : model.nodes[node].inputs) {
      if (input && model.values[input].graph == outer) captured.push_back(input);
    }
    for (const Attribute& attribute : model.nodes[node].attributes) {
      if (attribute.graph) AddCaptured(model, attribute.graph, outer, captured);
    }
  }
}

// These are folded before the If is.
absl::flat_hash_set<NodeId> NodesOfCondition(const Model& model, const Node& owner) {
  absl::flat_hash_set<NodeId> nodes;
  WalkBack(model, owner.inputs, [&](ValueId value) {
    nodes.insert(model.values[value].producer);
    return MeasuredBy(model, value) ? WalkStep::kPrune : WalkStep::kOn;
  });
  return nodes;
}

}  // namespace

std::vector<ValueId> LostToFoldedBranches(const Model& model, const Solution& solution) {
  std::vector<ValueId> lost;
  if (solution.dead_branches.empty()) return lost;
  const IdVector<ValueId, OwnReaders> readers = OwnReadersOf(model);
  for (const GraphId dead : solution.dead_branches) {
    const NodeId id = model.graphs[dead].owner;
    if (!id || model.OpOf(id).name != "If" || model.nodes[id].inputs.empty()) continue;
    const Node& owner = model.nodes[id];
    std::vector<ValueId> captured;
    for (const Attribute& branch : owner.attributes) {
      if (branch.graph && branch.graph != dead)
        AddCaptured(model, branch.graph, owner.graph, captured);
    }
    const absl::flat_hash_set<NodeId> earlier = NodesOfCondition(model, owner);
    const auto may_come_later = [&](NodeId reader) { return !earlier.contains(reader); };
    for (const ValueId value : captured) {
      if (model.values[value].producer && !readers[value].need_elements &&
          std::ranges::any_of(readers[value].measuring, may_come_later)) {
        lost.insert(lost.end(), {value, owner.inputs.front()});
      }
    }
  }
  return lost;
}

}  // namespace bbc::core
