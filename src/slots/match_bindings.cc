#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "bindings/roles.h"
#include "compilation/wording.h"
#include "diag/checks/slots.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/find_slots.h"

namespace bbc::core {
namespace {

// The bindings and the slots of one role.
struct RoleCensus {
  std::vector<int> bindings;
  absl::flat_hash_map<std::uint32_t, std::vector<int>> by_id;
  std::vector<int> without_id;
  std::vector<std::uint32_t> body_ids;
  std::vector<std::uint32_t> bootstrap_ids;

  const std::vector<std::uint32_t>& IdsBeside(const UsedSlot& slot) const {
    return slot.bootstrap ? bootstrap_ids : body_ids;
  }
};

std::map<Role, RoleCensus> TakeCensus(const Spec& spec, const SlotPlan& plan) {
  std::map<Role, RoleCensus> census;
  for (std::size_t i = 0; i < spec.slots.size(); ++i) {
    const Slot& binding = spec.slots[i];
    RoleCensus& role = census[binding.role];
    role.bindings.push_back(static_cast<int>(i));
    (binding.slot_id ? role.by_id[*binding.slot_id] : role.without_id)
        .push_back(static_cast<int>(i));
  }
  for (const UsedSlot& slot : plan.used) {
    RoleCensus& role = census[slot.role];
    (slot.bootstrap ? role.bootstrap_ids : role.body_ids).push_back(slot.id);
  }
  return census;
}

int BindingFor(const UsedSlot& slot, const RoleCensus& role) {
  if (const auto found = role.by_id.find(slot.id); found != role.by_id.end()) {
    return found->second.size() == 1 ? found->second.front() : kNoBinding;
  }
  if (role.bindings.size() != 1 || role.IdsBeside(slot).size() != 1) return kNoBinding;
  // An id that names the body's slot says nothing of the bootstrap's numbering.
  const bool id_is_for_body = slot.bootstrap && role.body_ids.size() == 1;
  return role.by_id.empty() || id_is_for_body ? role.bindings.front() : kNoBinding;
}

// "the model has 2 Index slots (ids 1 and 2)"
std::string DescribeUsedSlots(const UsedSlot& slot, const RoleCensus& role) {
  std::vector<std::string> ids;
  for (const std::uint32_t id : role.IdsBeside(slot)) ids.push_back(fmt::to_string(id));
  return fmt::format("the {} has {} ({} {})", slot.bootstrap ? "bootstrap" : "model",
                     Counted(std::ssize(ids), fmt::format("{} slot", RoleName(slot.role))),
                     ids.size() == 1 ? "id" : "ids", JoinWords(ids, "and"));
}

Diagnostic AmbiguousRoleError(const Compilation& compilation, const UsedSlot& slot,
                              const RoleCensus& role) {
  const auto same_id = role.by_id.find(slot.id);
  const bool repeated = same_id != role.by_id.end();
  std::vector<std::string_view> names;
  for (const int index : repeated ? same_id->second : role.without_id) {
    names.emplace_back(compilation.spec.slots[index].name);
  }
  return DiagnosticAt(
      compilation.model, slot.nodes.front(),
      fmt::format(
          "{} and the spec has {}, with {} `slot_id` for {}", DescribeUsedSlots(slot, role),
          Counted(std::ssize(role.bindings), fmt::format("{} binding", RoleName(slot.role))),
          repeated ? "the same" : "no", QuotedNames(names)),
      fmt::format(R"(bind each {} slot once and say which it is, as in "slot_id": {})",
                  RoleName(slot.role), slot.id));
}

Diagnostic UnknownSlotError(const Compilation& compilation, const UsedSlot& slot,
                            const RoleCensus& role) {
  std::vector<std::string> bound;
  for (const int index : role.bindings) {
    const Slot& binding = compilation.spec.slots[index];
    bound.push_back(fmt::format("`{}` has id {}", binding.name, binding.slot_id.value_or(0)));
  }
  const NodeId node = slot.nodes.front();
  Diagnostic diagnostic =
      DiagnosticAt(compilation.model, node,
                   fmt::format("{} uses {} slot {}, and no {} binding has that id",
                               NameNode(compilation.model, node), RoleName(slot.role), slot.id,
                               RoleName(slot.role)),
                   fmt::format(R"(give a binding "slot_id": {}, or add one that has it)", slot.id));
  diagnostic.notes = {DescribeUsedSlots(slot, role), JoinWords(bound, "and")};
  return diagnostic;
}

}  // namespace

void MatchBindings(Compilation& compilation, Findings& findings) {
  SlotPlan& plan = compilation.slots;
  plan.bound.resize(compilation.spec.slots.size());
  const std::map<Role, RoleCensus> census = TakeCensus(compilation.spec, plan);
  for (UsedSlot& slot : plan.used) {
    const RoleCensus& role = census.at(slot.role);
    slot.binding = BindingFor(slot, role);
    if (slot.binding != kNoBinding) {
      BoundSlot& bound = plan.bound[slot.binding];
      bound.nodes.insert(bound.nodes.end(), slot.nodes.begin(), slot.nodes.end());
      if (!bound.id || !slot.bootstrap) bound.id = slot.id;
      continue;
    }
    plan.faulty.insert(plan.faulty.end(), slot.nodes.begin(), slot.nodes.end());
    if (role.bindings.empty()) continue;
    plan.in_doubt = true;
    if (role.without_id.empty() && !role.by_id.contains(slot.id)) {
      findings.ReportOnce(checks::kUnknownSlot, RoleName(slot.role),
                          [&] { return UnknownSlotError(compilation, slot, role); });
    } else {
      findings.ReportOnce(checks::kAmbiguousRole, RoleName(slot.role),
                          [&] { return AmbiguousRoleError(compilation, slot, role); });
    }
  }
}

}  // namespace bbc::core
