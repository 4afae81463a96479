#include "artifact/withhold/flow.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/checked.h"

namespace bbc::core {
namespace {

// ONNX Runtime makes one of small constants that are equal.
bool MayBeShared(const Model& model, const Value& value) {
  constexpr std::int64_t kMostElements = 8;
  if (value.producer) return model.OpOf(value.producer).Is(OpProperty::kConstant);
  return value.kind == ValueKind::kWeight && value.tensor &&
         CheckedProduct(model.tensors[value.tensor].dims).value_or(0) <= kMostElements;
}

bool HasSubgraph(const Node& node) {
  return std::ranges::any_of(node.attributes,
                             [](const Attribute& each) { return static_cast<bool>(each.graph); });
}

}  // namespace

Flow::Flow(const Model& model)
    : value_count_(static_cast<Vertex>(model.values.size())),
      forward_(model.values.size() + (2 * model.nodes.size())),
      backward_(forward_.size()) {
  for (const NodeId id : model.nodes.ids()) AddNode(model, id);
  LinkTwins(model);
}

// An optimiser keeps one of two nodes with the same op and operands, and its declaration. This
// compares no attributes or elements, and so finds too many.
void Flow::LinkTwins(const Model& model) {
  constexpr Vertex kConstant = std::numeric_limits<Vertex>::max();
  std::vector<Vertex> first_twin(value_count_);
  std::iota(first_twin.begin(), first_twin.end(), 0);
  for (const Graph& graph : model.graphs) {
    absl::flat_hash_map<std::vector<Vertex>, const Node*> firsts;
    for (const NodeId id : graph.nodes) {
      const Node& node = model.nodes[id];
      if (node.inputs.empty() || HasSubgraph(node)) continue;
      std::vector<Vertex> key = {node.op.index()};
      for (const ValueId input : node.inputs) {
        const bool is_constant = !input || MayBeShared(model, model.values[input]);
        key.push_back(is_constant ? kConstant : first_twin[input.index()]);
      }
      const Node& first = *firsts.emplace(std::move(key), &node).first->second;
      for (std::size_t i = 0; i < std::min(first.outputs.size(), node.outputs.size()); ++i) {
        if (&first == &node || !first.outputs[i] || !node.outputs[i]) continue;
        const Vertex kept = first.outputs[i].index();
        const Vertex twin = node.outputs[i].index();
        first_twin[twin] = kept;
        backward_[kept].push_back(twin);
        backward_[twin].push_back(kept);
      }
    }
  }
}

void Flow::AddNode(const Model& model, NodeId id) {
  const Node& node = model.nodes[id];
  if (const BodyId callee = model.ops[node.op].callee) return AddCall(node, model.GraphOf(callee));
  const Vertex operands = value_count_ + (2 * id.index());
  const Vertex results = operands + 1;
  LinkFrom(node.inputs, operands);
  Link(operands, results);
  LinkTo(results, node.outputs);
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.graph) continue;
    const Graph& subgraph = model.graphs[attribute.graph];
    LinkTo(operands, subgraph.inputs);
    // What one iteration gives, the next may be handed.
    LinkFrom(subgraph.outputs, subgraph.inputs.empty() ? results : operands);
  }
}

void Flow::AddCall(const Node& call, const Graph& callee) {
  const auto link_pairs = [&](std::span<const ValueId> from, std::span<const ValueId> to) {
    for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
      if (from[i] && to[i]) Link(from[i].index(), to[i].index());
    }
  };
  link_pairs(call.inputs, callee.inputs);
  link_pairs(callee.outputs, call.outputs);
}

void Flow::Link(Vertex from, Vertex to) {
  forward_[from].push_back(to);
  backward_[to].push_back(from);
}

void Flow::LinkFrom(std::span<const ValueId> values, Vertex to) {
  for (const ValueId value : values) {
    if (value) Link(value.index(), to);
  }
}

void Flow::LinkTo(Vertex from, std::span<const ValueId> values) {
  for (const ValueId value : values) {
    if (value) Link(from, value.index());
  }
}

std::vector<ValueId> Flow::Upstream(std::span<const ValueId> start, Filter ends) const {
  return Reach(backward_, start, ends);
}

std::vector<ValueId> Flow::Downstream(std::span<const ValueId> start) const {
  return Reach(forward_, start, [](ValueId) { return false; });
}

std::vector<ValueId> Flow::Reach(const Edges& edges, std::span<const ValueId> start,
                                 Filter ends) const {
  std::vector<bool> seen(edges.size());
  std::vector<Vertex> pending;
  const auto visit = [&](Vertex vertex) {
    if (!seen[vertex]) pending.push_back(vertex);
    seen[vertex] = true;
  };
  for (const ValueId value : start) {
    if (value) visit(value.index());
  }
  std::vector<ValueId> reached;
  while (!pending.empty()) {
    const Vertex vertex = pending.back();
    pending.pop_back();
    if (vertex < value_count_) reached.emplace_back(vertex);
    for (const Vertex next : edges[vertex]) {
      if (!seen[next] && (next >= value_count_ || !ends(ValueId(next)))) visit(next);
    }
  }
  return reached;
}

}  // namespace bbc::core
