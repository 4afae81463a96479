#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ir/model.h"

namespace bbc::core {

// The ways in which a runtime's knowledge of one value tells it about another: through nodes, in
// and out of subgraphs, through every call of a function, and between nodes that it may merge.
class Flow {
 public:
  explicit Flow(const Model& model);

  using Filter = absl::FunctionRef<bool(ValueId)>;

  // Both include `start`. Beyond it, the walk neither takes nor passes a value that `ends` it.
  std::vector<ValueId> Upstream(std::span<const ValueId> start, Filter ends) const;
  std::vector<ValueId> Downstream(std::span<const ValueId> start) const;

 private:
  // Values first, then two for each node: where its operands meet, and where its results part.
  using Vertex = std::uint32_t;
  using Edges = std::vector<std::vector<Vertex>>;

  void AddNode(const Model& model, NodeId id);
  void AddCall(const Node& call, const Graph& callee);
  void LinkTwins(const Model& model);
  void Link(Vertex from, Vertex to);
  void LinkFrom(std::span<const ValueId> values, Vertex to);
  void LinkTo(Vertex from, std::span<const ValueId> values);
  std::vector<ValueId> Reach(const Edges& edges, std::span<const ValueId> start, Filter ends) const;

  Vertex value_count_;
  Edges forward_;
  Edges backward_;
};

}  // namespace bbc::core
