#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/dense.h"
#include "ir/model.h"
#include "ir/patch.h"

namespace bbc::core {

// Bytes past which a tensor is never copied, unless it changes.
inline constexpr std::int64_t kLargestCopiedTensor = std::int64_t{1} << 16;

struct DraftValue {
  ValueId source;    // The model's value whose name and declaration it has, if any;
  ValueId namesake;  // else the one that its name is made from.
  GraphId graph;
  NodeId producer;
  ElementType element = ElementType::kUndefined;
  const Fact* fact = nullptr;

  // A constant has the first, the second, or both once it was read.
  TensorId stored;
  mutable std::optional<Dense> data;
  bool outside = false;  // It is external data, or made from such.

  ValueId replacement;
  int uses = 0;         // By nodes, and as an output.
  bool port = false;    // An output of its graph.
  bool pinned = false;  // Something that no patch can change knows it by name.

  bool is_constant() const { return stored || data; }
};

struct DraftNode {
  const Op* op = nullptr;
  GraphId graph;
  NodeId source;        // The model's node whose name and metadata it has.
  bool helper = false;  // The name is another node's first.
  bool removed = false;
  // It may go once nothing reads it. Of an op that bbc does not know, that cannot be said.
  bool removable = false;
  ValueIds inputs;
  ValueIds outputs;
  std::span<const Attribute> attributes;  // A new one has no `encoded`.
  std::vector<GraphId> subgraphs;
};

struct DraftGraph {
  std::vector<ValueId> weights;  // With the new constants, and with those that are now unused.
  std::vector<NodeId> nodes;     // With those that were removed.
  // An op that is not ONNX's holds it, and may rely on any detail of it.
  bool frozen = false;
};

// What a patch would make unused.
struct Savings {
  int nodes = 0;
  std::int64_t bytes = 0;
};

// A model with patches applied. The model itself stays as it is: its ids hold here too, and new
// nodes and values come after them. What nothing reads any more is removed at once.
class Draft {
 public:
  // `pinned` must stay as they are. No value has a type or a fact yet.
  Draft(const Model& model, FactTable& facts, std::span<const ValueId> pinned);

  const Model& model() const { return model_; }
  ValueId Resolve(ValueId value) const;
  bool IsAlive(ValueId value) const;
  // Whether the nodes of `graph` may read `value`.
  bool Sees(GraphId graph, ValueId value) const;
  // Whether `value` can be written under the name of `port`.
  bool CanTakePlaceOf(ValueId value, ValueId port) const;
  // Elsewhere a new constant is a Constant node.
  bool TakesWeights(GraphId graph) const;
  std::int64_t BytesOf(ValueId constant) const;
  // Null if new nodes of `graph` cannot have this op.
  const Op* FindOp(std::string_view name, GraphId graph) const;
  // Looks no further than a few dozen nodes.
  Savings SavingsOf(NodeId node, const Patch& patch) const;

  // These are in no graph's list of nodes yet.
  struct Added {
    std::vector<ValueId> constants;
    std::vector<NodeId> nodes;
  };
  Added Apply(NodeId node, const Patch& patch);
  void Replace(ValueId old_value, ValueId new_value);
  // With all that only it reads.
  void Remove(NodeId node);
  bool IsUnused(NodeId node) const;

  IdVector<ValueId, DraftValue> values;
  IdVector<NodeId, DraftNode> nodes;
  IdVector<GraphId, DraftGraph> graphs;
  std::int64_t saved_bytes = 0;  // Roughly, and less than 0 if the model grew.

 private:
  void ReadNodes();
  void ReadConstant(const Node& node);
  void Pin(ValueId value);
  void Inline(GraphId branch, GraphId into, Added& added);
  NodeId AddNode(const NewNode& made, NodeId replaced, ValueId result);
  void Release(ValueId id, std::vector<NodeId>& unused);

  const Model& model_;
  FactTable& facts_;
  mutable std::map<std::pair<std::string_view, BodyId>, std::optional<Op>> new_ops_;
  std::deque<std::vector<Attribute>> attribute_lists_;
  std::deque<Ints> attribute_values_;
};

}  // namespace bbc::core
