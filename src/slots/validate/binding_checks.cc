#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/text.h"
#include "bindings/roles.h"
#include "bindings/source.h"
#include "compilation/wording.h"
#include "diag/checks/slots.h"
#include "diag/remark_names.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/dialect.h"
#include "slots/validate/checks.h"

namespace bbc::core {
namespace {

constexpr int kMaxSlotsOffered = 64;

// For each binding, the bindings that it depends on.
using DependencyGraph = std::vector<std::vector<std::size_t>>;

void ReportUnboundSlots(const Compilation& compilation, Findings& findings) {
  absl::flat_hash_set<Role> bound_roles;
  for (const Slot& binding : compilation.spec.slots) bound_roles.insert(binding.role);
  for (const UsedSlot& slot : compilation.slots.used) {
    if (bound_roles.contains(slot.role)) continue;
    const std::string_view role = RoleName(slot.role);
    findings.ReportOnce(checks::kUnboundSlot, role, [&] {
      const NodeId node = slot.nodes.front();
      return DiagnosticAt(
          compilation.model, node,
          fmt::format("{} uses {} slot {}, and no {} is bound", NameNode(compilation.model, node),
                      role, slot.id, role),
          fmt::format(
              R"(add a binding with "role": "{}" to `slots` in the file that you pass with )"
              "--bindings; `bbc init` prints one to start from",
              role));
    });
  }
}

std::string HelpForDependency(const Spec& spec, const Slot& binding, std::string_view name,
                              Role role) {
  std::string help =
      fmt::format(R"(add a binding with "name": "{}" and "role": "{}")", name, RoleName(role));
  std::vector<std::string_view> names;
  for (const Slot& other : spec.slots | std::views::take(kMaxSlotsOffered)) {
    if (other.role == role && &other != &binding) names.emplace_back(other.name);
  }
  if (names.empty()) return help;
  return fmt::format("{}, or depend on `{}`", help, NearestName(name, names).value_or(names[0]));
}

DependencyGraph ResolveDependencies(const Spec& spec, Findings& findings) {
  SpecReporter reporter(spec, findings);
  absl::flat_hash_map<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; i < spec.slots.size(); ++i) by_name.emplace(spec.slots[i].name, i);
  DependencyGraph graph(spec.slots.size());
  for (std::size_t i = 0; i < spec.slots.size(); ++i) {
    const Slot& binding = spec.slots[i];
    for (const auto& [name, role] : binding.depends) {
      const std::string need = fmt::format("slot `{}` needs the role {} at slot `{}`", binding.name,
                                           RoleName(role), name);
      const Place place = PlaceOfKey(spec, binding.place, {"depends", name});
      const auto found = by_name.find(name);
      if (found == by_name.end()) {
        reporter.Report(checks::kUnboundDependency, place, need + ", which is not bound",
                        HelpForDependency(spec, binding, name, role));
        continue;
      }
      graph[i].push_back(found->second);
      const Slot& other = spec.slots[found->second];
      if (other.role == role) continue;
      reporter.Report(checks::kDependencyRoleMismatch, place,
                      fmt::format("{}, whose role is {}", need, RoleName(other.role)),
                      fmt::format("bind a component of role {} to {}, or depend on another slot",
                                  RoleName(role), NameBinding(other)));
    }
  }
  return graph;
}

struct DependencyVisit {
  std::size_t binding;
  std::size_t next = 0;
};

void ReportDependencyCycle(const Spec& spec, const std::vector<DependencyVisit>& path,
                           std::size_t start, Findings& findings) {
  std::vector<std::string_view> names;
  auto visit = std::ranges::find(path, start, &DependencyVisit::binding);
  for (; visit != path.end(); ++visit) names.emplace_back(spec.slots[visit->binding].name);
  const Place& last = spec.slots[path.back().binding].place;
  findings.Report(
      checks::kDependencyCycle,
      DiagnosticAt(
          spec, PlaceOfKey(spec, last, {"depends", names.front()}),
          names.size() == 1
              ? fmt::format("slot `{}` depends on itself, which is a cycle", names.front())
              : fmt::format("slots {} depend on each other in a cycle", QuotedNames(names)),
          fmt::format("remove `{}` from the `depends` of `{}`", names.front(), names.back())));
}

// One cycle for each binding that a search starts from: mending it may mend the rest.
void FindDependencyCycles(const Spec& spec, const DependencyGraph& graph, Findings& findings) {
  enum class State : std::uint8_t { kNew, kOnPath, kDone };
  std::vector<State> states(graph.size(), State::kNew);
  for (std::size_t start = 0; start < graph.size(); ++start) {
    if (states[start] != State::kNew) continue;
    std::vector<DependencyVisit> path = {{start}};
    bool reported = false;
    while (!path.empty()) {
      DependencyVisit& visit = path.back();
      states[visit.binding] = State::kOnPath;
      if (visit.next == graph[visit.binding].size()) {
        states[visit.binding] = State::kDone;
        path.pop_back();
        continue;
      }
      const std::size_t other = graph[visit.binding][visit.next++];
      if (states[other] == State::kNew) {
        path.push_back({other});
      } else if (states[other] == State::kOnPath && !reported) {
        ReportDependencyCycle(spec, path, other, findings);
        reported = true;
      }
    }
  }
}

void ReportBindingUsage(const Compilation& compilation, const DependencyGraph& graph,
                        Findings& findings, const Remarks& remarks) {
  std::vector<bool> is_dependency(graph.size());
  for (const std::vector<std::size_t>& dependencies : graph) {
    for (const std::size_t other : dependencies) is_dependency[other] = true;
  }
  for (std::size_t i = 0; i < graph.size(); ++i) {
    const Slot& binding = compilation.spec.slots[i];
    const std::int64_t nodes = std::ssize(compilation.slots.bound[i].nodes);
    const bool needed = is_dependency[i];
    remarks.Emit(remarks::kSlotUsage, [&] {
      return RemarkBody{binding.place,
                        {{"slot", binding.name}, {"nodes", nodes}, {"is-dependency", needed}}};
    });
    if (nodes > 0 || needed || binding.role == Role::kProtocol || compilation.slots.in_doubt) {
      continue;
    }
    findings.Report(
        checks::kUnusedBinding,
        DiagnosticAt(compilation.spec, binding.place,
                     fmt::format("no node uses the {} binding `{}`, and nothing depends on it",
                                 RoleName(binding.role), binding.name),
                     "remove it, or check its `role` and `slot_id`"));
  }
}

void CheckStampedNames(const Compilation& compilation, Findings& findings) {
  const BodyId root = dialect::RootOf(compilation.model);
  if (!root || compilation.spec.slots.empty()) return;
  const std::string_view target = compilation.model.bodies[root].name;
  if (target.find('.') != std::string_view::npos) {
    findings.Report(
        checks::kUnstampableName,
        {.message = fmt::format(
             "the module name `{}` has a dot, so the runtime would find none of its bindings",
             target),
         .place = PlaceOf(compilation.model, root),
         .help = "rename the module without dots, and record it again"});
  }
  for (const Slot& binding : compilation.spec.slots) {
    if (binding.component.find('|') == std::string::npos) continue;
    findings.Report(
        checks::kUnstampableName,
        DiagnosticAt(compilation.spec, PlaceOfValue(compilation.spec, binding.place, {"component"}),
                     fmt::format("the component `{}` of slot `{}` has a `|`, which separates the "
                                 "fields of the binding table",
                                 binding.component, binding.name),
                     "register the component under a name without `|`"));
  }
}

}  // namespace

void CheckBindings(const Compilation& compilation, Findings& findings, const Remarks& remarks) {
  ReportUnboundSlots(compilation, findings);
  const DependencyGraph graph = ResolveDependencies(compilation.spec, findings);
  FindDependencyCycles(compilation.spec, graph, findings);
  ReportBindingUsage(compilation, graph, findings, remarks);
  CheckStampedNames(compilation, findings);
}

}  // namespace bbc::core
