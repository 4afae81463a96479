#include "slots/stamp_plan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "bindings/roles.h"
#include "fmt/format.h"
#include "slots/constants.h"
#include "slots/dialect.h"

namespace bbc::core {
namespace {

constexpr std::string_view kNoPassportKey = "bbc.no_passport";

// Why the runtime would not run a recording as it stands; empty if it would.
std::string PassportObstacle(const Compilation& compilation) {
  const Model& model = compilation.model;
  if (model.bodies.size() > 1) {
    return fmt::format("it has {} functions, and the runtime needs them merged into one",
                       model.bodies.size());
  }
  const auto is_send = [](const Op& op) {
    return op.domain == dialect::kWireDomain && op.name == "Send";
  };
  if (std::ranges::any_of(model.ops, is_send)) {
    return "it has a Send, and the runtime needs it split across peers";
  }
  absl::flat_hash_map<std::uint32_t, Role> roles;
  for (const UsedSlot& slot : compilation.slots.used) {
    const auto [other, is_new] = roles.emplace(slot.id, slot.role);
    if (is_new) continue;
    return fmt::format(
        "its {} and {} slots share the id {}, and the runtime dispatches by id alone",
        RoleName(other->second), RoleName(slot.role), slot.id);
  }
  for (const Slot& binding : compilation.spec.slots) {
    if (binding.component.empty()) return fmt::format("slot `{}` names no component", binding.name);
  }
  return "";
}

void PlanRecordingMetadata(const Compilation& compilation, BodyId root, StampPlan& plan) {
  plan.stamps.replaced_keys = {std::string(dialect::kPassportKey),
                               std::string(dialect::kBindingKeyPrefix),
                               std::string(kNoPassportKey)};
  if (const std::string obstacle = PassportObstacle(compilation); obstacle.empty()) {
    plan.stamps.metadata.emplace_back(dialect::kPassportKey, "v1");
  } else {
    plan.stamps.metadata.emplace_back(kNoPassportKey, obstacle);
    plan.note = "the artifact has no passport, so the runtime will not install it: " + obstacle;
  }
  for (std::size_t i = 0; i < compilation.spec.slots.size(); ++i) {
    const Slot& binding = compilation.spec.slots[i];
    const std::optional<std::uint32_t>& id = compilation.slots.bound[i].id;
    plan.stamps.metadata.emplace_back(
        fmt::format("{}{}.{}", dialect::kBindingKeyPrefix, compilation.model.bodies[root].name,
                    binding.name),
        fmt::format("{}|{}|{}", RoleName(binding.role), binding.component,
                    id ? std::int64_t{*id} : -1));
  }
}

// Results of slots and of the dialect's ops, and values that had a denotation before.
std::vector<ValueId> ValuesToDenote(const Compilation& compilation) {
  const Model& model = compilation.model;
  const auto& node_rules = compilation.problem.node_rules;
  std::vector<ValueId> denoted;
  for (const ValueId id : model.values.ids()) {
    const Value& value = model.values[id];
    const bool by_dialect =
        value.producer && ((!node_rules.empty() && node_rules[value.producer]) ||
                           model.OpOf(value.producer).domain.starts_with(dialect::kPrefix));
    const bool has_none = value.declared == nullptr || value.declared->denotation.empty();
    if (has_none ? by_dialect : dialect::IsDenoted(compilation.lattice, value)) {
      denoted.push_back(id);
    }
  }
  return denoted;
}

}  // namespace

StampPlan PlanStamps(const Compilation& compilation) {
  StampPlan plan;
  for (const RetypedConstant& constant : RetypedConstants(compilation)) {
    plan.stamps.converted_constants.emplace(constant.node, ElementOf(constant.type));
  }
  if (const BodyId root = dialect::RootOf(compilation.model)) {
    PlanRecordingMetadata(compilation, root, plan);
  } else {
    plan.stamps.denoted = ValuesToDenote(compilation);
  }
  return plan;
}

}  // namespace bbc::core
