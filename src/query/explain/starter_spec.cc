#include "query/explain/starter_spec.h"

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
#include "compilation/bind_inputs.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "passes/passes.h"
#include "slots/dialect.h"

namespace bbc::core {
namespace {

// With more ports than this, a starting signature does not list them.
constexpr std::size_t kMaxStarterPorts = 32;

// "data_source" or, for one of several slots of its role, "data_source_2".
std::string FreeSlotName(Role role, std::optional<std::uint32_t> id, std::set<std::string>& taken) {
  std::string name;
  for (const char c : RoleName(role)) {
    if (absl::ascii_isupper(c) && !name.empty()) name += '_';
    name += absl::ascii_tolower(c);
  }
  if (id) name += fmt::format("_{}", *id);
  while (!taken.insert(name).second) name += '_';
  return name;
}

void AddStarterSlots(const Compilation& compilation, Spec& spec) {
  std::map<std::pair<Role, bool>, int> counts;  // By role, in the body and in the bootstrap.
  for (const UsedSlot& used : compilation.slots.used) ++counts[{used.role, used.bootstrap}];
  std::set<std::string> names;
  for (const Slot& slot : spec.slots) names.insert(slot.name);

  std::set<std::pair<Role, std::optional<std::uint32_t>>> added;
  for (const UsedSlot& used : compilation.slots.used) {
    const bool needs_id = counts[{used.role, false}] > 1 || counts[{used.role, true}] > 1;
    const std::optional<std::uint32_t> id = needs_id ? std::optional(used.id) : std::nullopt;
    if (used.binding != kNoBinding || !added.emplace(used.role, id).second) continue;
    spec.slots.push_back({.name = FreeSlotName(used.role, id, names),
                          .role = used.role,
                          .component = fmt::format("My{}", RoleName(used.role)),
                          .slot_id = id});
  }
}

// Mistakes are left for the compilation that the user runs next.
Compilation SolveWithSpec(const Compilation& original, const Spec& spec) {
  Compilation trial{
      .model = original.model, .spec = spec, .lattice = original.lattice, .rules = original.rules};
  Findings ignored;
  for (const auto pass : {RefineSlots, Propagate, SolveTypes}) pass(trial, ignored, {});
  return trial;
}

// Each port of the slots from `first` on gets the type that its uses ask for, else f32.
void FillStarterStorage(const Compilation& original, std::size_t first, Spec& spec) {
  const Compilation open = SolveWithSpec(original, spec);
  for (std::size_t i = first; i < spec.slots.size(); ++i) {
    int shared = open.slots.bound[i].first_port;
    for (const std::string_view port : PortsOf(spec.slots[i].role)) {
      const TypeNode& type = open.lattice[open.solution.shared_types[shared++]];
      spec.slots[i].storage.emplace(port, type.abstract ? "tensor.f32" : type.id);
    }
  }
}

// The type and rank that the values have in common.
std::string StarterPattern(const Compilation& compilation, std::span<const ValueId> values) {
  if (values.empty()) return "any";
  TypeId type = compilation.solution.values[values[0]].type;
  Shape shape = compilation.solution.values[values[0]].fact->shape;
  for (const ValueId value : values) {
    const SolvedValue& solved = compilation.solution.values[value];
    type = compilation.lattice.Join(type, solved.fact->form.plain() ? solved.type : kAnyType);
    shape = Join(shape, solved.fact->shape);
  }
  const std::string& id = compilation.lattice[type].id;
  if (type == kAnyType || !shape.ranked()) return id;
  return fmt::format("{}[{}]", id, fmt::join(std::vector(shape.rank(), '_'), ", "));
}

// `any` keeps what a graph declares. In a recording, every value needs a concrete type.
std::string StarterResult(const Compilation& compilation, std::span<const ValueId> values) {
  const Lattice& lattice = compilation.lattice;
  if (compilation.model.conventions.has_shapes || values.empty()) return "any";
  if (!lattice[compilation.solution.values[values[0]].type].abstract) return "any";
  const TypeId claimed = dialect::ClaimedType(compilation.model, lattice, values[0]);
  return claimed ? lattice[claimed].id : "bytes";
}

// Ports that all the nodes fit.
std::vector<std::string> StarterPorts(const Compilation& compilation,
                                      std::span<const Node* const> nodes, bool output) {
  std::vector<std::string> ports;
  while (ports.size() <= kMaxStarterPorts) {
    std::vector<ValueId> values;
    bool exists = false;
    for (const Node* node : nodes) {
      const std::span<const ValueId> all = output ? node->outputs : node->inputs;
      exists = exists || ports.size() < all.size();
      if (ports.size() < all.size() && all[ports.size()]) values.push_back(all[ports.size()]);
    }
    if (!exists) return ports;
    ports.push_back(output ? StarterResult(compilation, values)
                           : StarterPattern(compilation, values));
    if (values.size() < nodes.size()) ports.back() += '?';
  }
  return {"any*"};
}

void AddStarterOps(const Compilation& compilation, Spec& spec) {
  const Model& model = compilation.model;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Node*>> nodes_of_op;
  for (const OpId id : compilation.solution.unknown_ops) {
    nodes_of_op.try_emplace({model.ops[id].domain, model.ops[id].name});
  }
  for (const Node& node : model.nodes) {
    const auto found = nodes_of_op.find({model.ops[node.op].domain, model.ops[node.op].name});
    if (found != nodes_of_op.end()) found->second.push_back(&node);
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
  std::vector<std::string> names;
  for (const InputDim& dim : compilation.solution.input_dims) {
    if (!dim.dim.constant() && FindBoundDim(compilation.spec, dim) == nullptr)
      names.push_back(dim.name);
  }
  return names;
}

}  // namespace

std::string StarterSpec(const Compilation& compilation) {
  Spec spec = compilation.spec;
  AddStarterSlots(compilation, spec);
  if (const std::size_t given = compilation.spec.slots.size(); spec.slots.size() > given) {
    FillStarterStorage(compilation, given, spec);
    AddStarterOps(SolveWithSpec(compilation, spec), spec);
  } else {
    AddStarterOps(compilation, spec);
  }
  return WriteIndentedSpec(spec, OpenDimNames(compilation));
}

}  // namespace bbc::core
