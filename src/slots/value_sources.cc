#include "slots/value_sources.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "slots/backend_ports.h"
#include "slots/dialect.h"

namespace bbc::core {
namespace {

constexpr ValueSource kTypedElsewhere = {.maker = ValueSource::kSeveral, .logical = true};

class SourceTracer {
 public:
  explicit SourceTracer(const Compilation& compilation)
      : compilation_(compilation),
        model_(compilation.model),
        sources_(model_.values.size()),
        first_edge_(model_.values.size()) {}

  ValueSources Run() && {
    IdVector<NodeId, int> bindings(model_.nodes.size(), kNoBinding);
    for (const UsedSlot& slot : compilation_.slots.used) {
      for (const NodeId node : slot.nodes) bindings[node] = slot.binding;
    }
    for (const NodeId node : model_.nodes.ids()) AddNode(node, bindings[node]);
    for (const ValueId value : model_.values.ids()) {
      if (HasOwnType(model_.values[value])) Merge(value, kTypedElsewhere);
    }
    // A source only ever rises, and at most four times.
    while (!changed_.empty()) {
      const ValueId value = changed_.back();
      changed_.pop_back();
      for (EdgeId edge = first_edge_[value]; edge; edge = edges_[edge].next) {
        Follow(value, edges_[edge]);
      }
    }
    return std::move(sources_);
  }

 private:
  using EdgeId = Id<struct SourceEdgeTag>;
  enum class Via : std::uint8_t { kSameValue, kSameType, kPart };
  struct Edge {
    ValueId to;
    Via via = Via::kSameValue;
    std::size_t part = 0;
    EdgeId next;
  };

  // A recording's inputs reach a backend as its own tensors, whatever they are declared as.
  bool HasOwnType(const Value& value) const {
    if (value.kind == ValueKind::kResult) return false;
    const Graph& graph = model_.graphs[value.graph];
    if (value.kind != ValueKind::kInput || graph.owner) return true;
    if (graph.body != model_.main) return false;
    const auto given = compilation_.spec.inputs.find(std::string(value.name));
    return (given != compilation_.spec.inputs.end() && !given->second.type.empty()) ||
           (value.declared != nullptr && value.declared->element != ElementType::kUndefined);
  }

  void AddNode(NodeId id, int binding) {
    const Node& node = model_.nodes[id];
    const Op& op = model_.ops[node.op];
    if (op.callee) {
      LinkPairs(node.inputs, model_.GraphOf(op.callee).inputs);
      LinkPairs(model_.GraphOf(op.callee).outputs, node.outputs);
    } else if (binding == kNoBinding) {
      AddPlainNode(id);
    } else {
      for (const ValueId output : node.outputs) Merge(output, {.maker = binding});
      if (compilation_.spec.slots[binding].role == Role::kBackend) AddBackendNode(id);
    }
  }

  void AddPlainNode(NodeId id) {
    const Node& node = model_.nodes[id];
    const Op& op = model_.ops[node.op];
    const ValueId operand = node.inputs.empty() ? ValueId() : node.inputs.front();
    const bool composite = op.domain == dialect::kCompositeDomain;
    const bool tee = op.domain == dialect::kSyscallDomain && op.name == "Tee";
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const ValueId output = node.outputs[i];
      if (tee || (i == 0 && compilation_.rules.IsValuePreserving(op))) {
        Link(operand, {.to = output});
      } else if (composite && op.name == "Bundle") {
        Merge(output, {.bundle = id});
      } else if (composite) {
        Link(operand, {.to = output, .via = Via::kPart, .part = i});
      } else if (!dialect::IsRecording(model_)) {
        Merge(output, kTypedElsewhere);
      }
    }
  }

  void AddBackendNode(NodeId id) {
    const Node& node = model_.nodes[id];
    if (IsFill(model_, model_.OpOf(id))) return;
    const TensorId constant = AbstractConstantOf(model_, id);
    if (constant && IsFloat(model_.tensors[constant].element)) return;

    // Each result follows the last one of its group, and the first follows the operands.
    std::array<ValueId, kMaxPortGroups> last{};
    for (int i = 0; i < std::ssize(node.outputs); ++i) {
      const ValueId output = node.outputs[i];
      const int group = PortGroupOf(model_, id, Out(i));
      if (group != kNoPortGroup && last.at(group)) {
        Link(last.at(group), {.to = output, .via = Via::kSameType});
      } else if (group == kNoPortGroup || !LinkOperands(id, group, output)) {
        Merge(output, {.logical = true});
      }
      if (group != kNoPortGroup && output) last.at(group) = output;
    }
  }

  // False if the group has no operand.
  bool LinkOperands(NodeId node, int group, ValueId output) {
    const std::span<const ValueId> inputs = model_.nodes[node].inputs;
    bool linked = false;
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (!inputs[i] || PortGroupOf(model_, node, In(i)) != group) continue;
      Link(inputs[i], {.to = output, .via = Via::kSameType});
      linked = true;
    }
    return linked;
  }

  void LinkPairs(std::span<const ValueId> from, std::span<const ValueId> to) {
    for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) Link(from[i], {.to = to[i]});
  }

  void Link(ValueId from, Edge edge) {
    if (!from || !edge.to) return;
    edge.next = first_edge_[from];
    first_edge_[from] = edges_.Add(edge);
  }

  void Follow(ValueId from, Edge edge) {
    const ValueSource source = sources_[from];
    if (edge.via == Via::kSameValue) {
      Merge(edge.to, source);
    } else if (edge.via == Via::kSameType) {
      Merge(edge.to, {.logical = source.logical});
    } else if (source.bundle) {
      const std::span<const ValueId> parts = model_.nodes[source.bundle].inputs;
      if (edge.part >= parts.size() || !parts[edge.part]) return;
      Link(parts[edge.part], {.to = edge.to});
      Merge(edge.to, sources_[parts[edge.part]]);
    }
  }

  void Merge(ValueId value, ValueSource other) {
    if (!value) return;
    ValueSource& source = sources_[value];
    const ValueSource before = source;
    if (other.maker != kNoBinding && other.maker != source.maker) {
      source.maker = source.maker == kNoBinding ? other.maker : ValueSource::kSeveral;
    }
    source.logical = source.logical || other.logical;
    if (!source.bundle) source.bundle = other.bundle;
    if (source != before) changed_.push_back(value);
  }

  const Compilation& compilation_;
  const Model& model_;
  ValueSources sources_;
  IdVector<ValueId, EdgeId> first_edge_;
  IdVector<EdgeId, Edge> edges_;
  std::vector<ValueId> changed_;
};

}  // namespace

ValueSources TraceValueSources(const Compilation& compilation) {
  return SourceTracer(compilation).Run();
}

}  // namespace bbc::core
