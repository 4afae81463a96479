#include "check/runtime/loaded_nodes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace bbc::core {
namespace {

class NodeGrouper {
 public:
  NodeGrouper(const Compilation& compilation, const Optimiser& optimiser)
      : model_(compilation.model),
        solution_(compilation.solution),
        optimiser_(optimiser),
        last_group_(model_.ops.size()) {}

  std::vector<NodeGroup> Run(std::span<const NodeId> roots) && {
    Visit(roots, {}, nullptr);
    while (!calls_.empty()) {
      const auto [function, context] = calls_.back();
      calls_.pop_back();
      const auto instances = solution_.call_types.find(function);
      if (instances == solution_.call_types.end()) continue;
      for (const std::vector<TypeId>& types : instances->second) {
        Visit(model_.GraphOf(function).nodes, context, &types);
      }
    }
    return std::move(groups_);
  }

 private:
  using CallTypes = std::vector<TypeId>;

  void Visit(std::span<const NodeId> nodes, LoadedNode context, const CallTypes* types) {
    for (const NodeId id : nodes) {
      const Node& node = model_.nodes[id];
      const Op& op = model_.ops[node.op];
      if (node.broken || op.Is(OpProperty::kConstant)) continue;
      context.id = id;
      if (!op.callee) {
        if (!IsAtFault(node)) Add(context, types);
      } else if (entered_.emplace(op.callee, context.conditional, context.in_folded_branch)
                     .second) {
        calls_.emplace_back(op.callee, context);
      }
      for (const Attribute& attribute : node.attributes) {
        if (!attribute.graph) continue;
        const bool folded = context.in_folded_branch || optimiser_.MayDropBranch(attribute.graph);
        Visit(model_.graphs[attribute.graph].nodes,
              {.conditional = true, .in_folded_branch = folded}, types);
      }
    }
  }

  bool IsAtFault(const Node& node) const {
    const auto is_poisoned = [&](ValueId id) { return id && solution_.values[id].poisoned; };
    return std::ranges::any_of(node.outputs, is_poisoned) &&
           std::ranges::none_of(node.inputs, is_poisoned);
  }

  int OpsetOf(const Op& op) const {
    int opset = op.opset;
    if (!model_.main) return opset;
    for (const OpsetImport import : model_.bodies[model_.main].imports) {
      if (import.domain == op.domain) opset = import.version;
    }
    return opset;
  }

  PortType TypeOf(ValueId value, const CallTypes* types) const {
    if (!value) return {.present = false};
    TypeId type = solution_.values[value].type;
    if (types != nullptr) {
      const Body& body = model_.bodies[model_.graphs[model_.values[value].graph].body];
      type = (*types)[body.values.OffsetOf(value)];
    }
    if (!type) return {.present = false};
    return {.element = ElementOf(type), .form = solution_.values[value].fact->form};
  }

  void Add(LoadedNode loaded, const CallTypes* types) {
    const Node& node = model_.nodes[loaded.id];
    // Most nodes have the types of the last of their op, which is quicker to see than to hash.
    std::optional<std::size_t>& group = last_group_[node.op];
    if (!group || !HaveTypes(node.inputs, groups_[*group].types.inputs, types) ||
        !HaveTypes(node.outputs, groups_[*group].types.outputs, types)) {
      group = GroupOf(node, types);
    }
    if (types == nullptr ||
        added_.emplace(*group, loaded.id, loaded.conditional, loaded.in_folded_branch).second) {
      groups_[*group].nodes.push_back(loaded);
    }
  }

  bool HaveTypes(std::span<const ValueId> values, std::span<const PortType> ports,
                 const CallTypes* types) const {
    return std::ranges::equal(values, ports, {}, [&](ValueId id) { return TypeOf(id, types); });
  }

  std::size_t GroupOf(const Node& node, const CallTypes* types) {
    key_.clear();
    key_.push_back(node.op.index());
    key_.push_back(node.inputs.size());
    for (const std::span<const ValueId> values : {node.inputs, node.outputs}) {
      for (const ValueId value : values) key_.push_back(Packed(TypeOf(value, types)));
    }
    const auto [entry, is_new] = group_of_.try_emplace(key_, groups_.size());
    if (is_new) {
      groups_.push_back({.op = node.op, .opset = OpsetOf(model_.ops[node.op])});
      NodeTypes& ports = groups_.back().types;
      for (const ValueId value : node.inputs) ports.inputs.push_back(TypeOf(value, types));
      for (const ValueId value : node.outputs) ports.outputs.push_back(TypeOf(value, types));
    }
    return entry->second;
  }

  static std::uint32_t Packed(const PortType& port) {
    const auto bits = [](auto field, int shift) {
      return static_cast<std::uint32_t>(field) << shift;
    };
    return bits(port.present, 0) | bits(port.form.known(), 1) | bits(port.form.outermost(), 2) |
           bits(port.form.map_key(), 8) | bits(port.element, 16);
  }

  const Model& model_;
  const Solution& solution_;
  const Optimiser& optimiser_;
  IdVector<OpId, std::optional<std::size_t>> last_group_;
  std::vector<NodeGroup> groups_;
  std::vector<std::uint32_t> key_;
  absl::flat_hash_map<std::vector<std::uint32_t>, std::size_t> group_of_;
  std::vector<std::pair<BodyId, LoadedNode>> calls_;
  absl::flat_hash_set<std::tuple<BodyId, bool, bool>> entered_;
  absl::flat_hash_set<std::tuple<std::size_t, NodeId, bool, bool>> added_;  // Of functions.
};

}  // namespace

std::vector<NodeGroup> GroupLoadedNodes(const Compilation& compilation, const Optimiser& optimiser,
                                        std::span<const NodeId> roots) {
  return NodeGrouper(compilation, optimiser).Run(roots);
}

}  // namespace bbc::core
