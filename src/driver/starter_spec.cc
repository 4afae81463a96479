#include "driver/starter_spec.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "bindings/roles.h"
#include "bindings/write_spec.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

// With more ports than this, a starting signature does not list them.
constexpr std::size_t kMaxStarterPorts = 32;

// The float type of the first operand that has one, else the most common.
std::string LikelyStorage(const Compilation& compilation, const UsedSlot& slot) {
  for (const NodeId node : slot.nodes) {
    for (const ValueId input : compilation.model.nodes[node].inputs) {
      const TypeId type = input ? compilation.solution.values[input].type : kAnyType;
      if (IsFloat(ElementOf(type))) return compilation.lattice[type].id;
    }
  }
  return "tensor.f32";
}

// "data_source", or "data_source_2" if that is taken.
std::string FreeSlotName(Role role, std::set<std::string>& taken) {
  std::string stem;
  for (const char c : RoleName(role)) {
    if (absl::ascii_isupper(c) && !stem.empty()) stem += '_';
    stem += absl::ascii_tolower(c);
  }
  std::string name = stem;
  for (std::size_t number = taken.size() + 1; !taken.insert(name).second; ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  return name;
}

void AddStarterSlots(const Compilation& compilation, Spec& spec) {
  std::map<std::pair<Role, bool>, int> counts;  // By role, in the body and in the bootstrap.
  for (const UsedSlot& used : compilation.slots.used) ++counts[{used.role, used.bootstrap}];
  std::set<std::string> names;
  for (const SlotSpec& slot : spec.slots) names.insert(slot.name);

  std::set<std::pair<Role, std::optional<std::uint32_t>>> added;
  for (const UsedSlot& used : compilation.slots.used) {
    const bool needs_id = counts[{used.role, false}] > 1 || counts[{used.role, true}] > 1;
    const std::optional<std::uint32_t> id = needs_id ? std::optional(used.id) : std::nullopt;
    if (used.binding != kNoBinding || !added.emplace(used.role, id).second) continue;
    SlotSpec slot{.name = FreeSlotName(used.role, names),
                  .role = used.role,
                  .component = fmt::format("My{}", RoleName(used.role)),
                  .slot_id = id};
    for (const std::string_view port : PortsOf(used.role)) {
      slot.storage.emplace(port, port == "out" ? "tensor.u8" : LikelyStorage(compilation, used));
    }
    spec.slots.push_back(std::move(slot));
  }
}

// The pattern that all of `values` fit, of which some may be left out.
std::string StarterPort(const Compilation& compilation, std::span<const ValueId> values,
                        bool output) {
  TypeId type;
  std::optional<Shape> shape;
  bool optional = false;
  for (const ValueId value : values) {
    optional = optional || !value;
    if (!value) continue;
    const SolvedValue& solved = compilation.solution.values[value];
    const TypeId own = solved.fact->form.plain() ? solved.type : kAnyType;
    type = type ? compilation.lattice.Join(type, own) : own;
    shape = shape ? Join(*shape, solved.fact->shape) : solved.fact->shape;
  }
  if (!type) type = kAnyType;
  std::string text = compilation.lattice[type].id;
  // An output's shape is at most a declaration, which may be stale.
  if (!output && type != kAnyType && shape && shape->ranked()) {
    text += fmt::format("[{}]", fmt::join(std::vector(shape->rank(), '_'), ", "));
  }
  return optional ? text + "?" : text;
}

std::vector<std::string> StarterPorts(const Compilation& compilation,
                                      std::span<const Node* const> nodes, bool output) {
  std::vector<std::string> ports;
  while (ports.size() <= kMaxStarterPorts) {
    std::vector<ValueId> values;
    bool exists = false;
    for (const Node* node : nodes) {
      const std::span<const ValueId> all = output ? node->outputs : node->inputs;
      exists = exists || ports.size() < all.size();
      values.push_back(ports.size() < all.size() ? all[ports.size()] : ValueId());
    }
    if (!exists) return ports;
    ports.push_back(StarterPort(compilation, values, output));
  }
  return {"any*"};
}

void AddStarterOps(const Compilation& compilation, Spec& spec) {
  const Model& model = compilation.model;
  const std::set<OpId> unknown(compilation.solution.unknown_ops.begin(),
                               compilation.solution.unknown_ops.end());
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Node*>> nodes_of_op;
  for (const Node& node : model.nodes) {
    const Op& op = model.ops[node.op];
    if (unknown.contains(node.op)) nodes_of_op[{op.domain, op.name}].push_back(&node);
  }
  for (const auto& [name, nodes] : nodes_of_op) {
    const std::vector<std::string> outputs = StarterPorts(compilation, nodes, true);
    spec.ops.push_back(
        {.domain = std::string(name.first),
         .name = std::string(name.second),
         .signature = fmt::format(
             "({}) -> {}", fmt::join(StarterPorts(compilation, nodes, false), ", "),
             outputs.size() == 1 ? outputs[0] : fmt::format("({})", fmt::join(outputs, ", ")))});
  }
}

std::vector<std::string> OpenDimNames(const Compilation& compilation) {
  const auto& bound = compilation.spec.dims;
  std::vector<std::string> names;
  for (const InputDim& dim : compilation.solution.input_dims) {
    if (dim.dim.constant() || bound.contains(dim.name) || bound.contains(dim.declared_name)) continue;
    names.push_back(dim.name);
  }
  return names;
}

}  // namespace

std::string StarterSpec(const Compilation& compilation) {
  Spec spec = compilation.spec;
  AddStarterSlots(compilation, spec);
  AddStarterOps(compilation, spec);
  return WriteIndentedSpec(spec, OpenDimNames(compilation));
}

}  // namespace bbc::core
