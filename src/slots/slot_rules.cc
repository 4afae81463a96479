#include "slots/slot_rules.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "compilation/compilation.h"
#include "compilation/wording.h"
#include "diag/checks/slots.h"
#include "diag/remark_names.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/backend_rule.h"
#include "slots/dialect.h"
#include "slots/method.h"
#include "slots/value_sources.h"
#include "solve/declarations.h"

namespace bbc::core {
namespace {

// What a port without a storage type may become: data of any kind, never a trigger or a peer id.
TypeSet StorableTypes(const Spec& spec, const Lattice& lattice) {
  TypeSet types = lattice.Leaves(lattice.Find("tensor")) | lattice.Leaves(lattice.Find("scalar"));
  const auto add = [&](const std::string& id) {
    const TypeId type = lattice.Find(id);
    if (type && type != kAnyType) types = types | lattice.Leaves(type);
  };
  for (const TypeSpec& type : spec.types) add(type.node.id);
  for (const Slot& binding : spec.slots) {
    for (const auto& [port, id] : binding.storage) add(id);
  }
  return types;
}

// For an op that only its component knows: a protocol's, or a method that `ops` describes.
void TypeComponentOp(RuleContext& context, const Rule& op_rule) {
  if (op_rule) {
    op_rule(context);
  } else {
    TypeByClaims(context);
  }
}

class SlotRuleMaker {
 public:
  SlotRuleMaker(Compilation& compilation, Findings& findings)
      : compilation_(compilation),
        model_(compilation.model),
        problem_(compilation.problem),
        findings_(findings) {
    const auto is_backend = [](const UsedSlot& slot) { return slot.role == Role::kBackend; };
    if (std::ranges::any_of(compilation.slots.used, is_backend)) {
      sources_ = std::make_shared<ValueSources>(TraceValueSources(compilation));
    }
  }

  void Run() {
    problem_.node_rules = IdVector<NodeId, Problem::NodeRuleId>(model_.nodes.size());
    for (const UsedSlot& slot : compilation_.slots.used) {
      for (const NodeId node : slot.nodes) Assign(slot, node);
    }
    const Problem::NodeRuleId silent = problem_.rules.Add([](RuleContext&, const Rule&) {});
    for (const NodeId node : compilation_.slots.faulty) problem_.node_rules[node] = silent;
  }

 private:
  void Assign(const UsedSlot& slot, NodeId node) {
    const OpId op_id = model_.nodes[node].op;
    const Op& op = model_.ops[op_id];
    if (op.callee || model_.nodes[node].broken) return;
    if (slot.binding == kNoBinding) return;
    const auto [made, is_new] = made_.try_emplace({slot.binding, op_id});
    if (is_new) {
      if (Problem::NodeRule rule = MakeRule(slot.binding, op)) {
        made->second = problem_.rules.Add(std::move(rule));
      }
    }
    problem_.node_rules[node] = made->second;
    if (!made->second) RefuseMethod(slot.role, node);
  }

  // Empty if the role has no such op.
  Problem::NodeRule MakeRule(int binding, const Op& op) const {
    const Role role = compilation_.spec.slots[binding].role;
    if (role == Role::kBackend) return MakeBackendRule(binding, op);
    if (op.domain == dialect::MethodDomain(role)) {
      for (Method& method : MethodsOf(role)) {
        if (method.name == op.name) return MakeMethodRule(binding, std::move(method));
      }
    }
    if (role == Role::kProtocol || IsDescribedByUser(op)) return TypeComponentOp;
    return nullptr;
  }

  bool IsDescribedByUser(const Op& op) const {
    return !op.standard() && compilation_.rules.Resolve(op);
  }

  Problem::NodeRule MakeBackendRule(int binding, const Op& op) const {
    const bool is_method = op.domain.starts_with(dialect::kRoleDomainPrefix);
    const bool is_misspelt =
        dialect::IsRecording(model_) && op.domain.empty() && !IsRecordedBackendOp(model_, op);
    const bool widened = std::ranges::any_of(compilation_.spec.ops, [&](const OpSignature& entry) {
      return entry.name == op.name && DomainOf(entry) == op.domain;
    });
    if ((is_method || is_misspelt) && !widened) return nullptr;
    const int port = compilation_.slots.bound[binding].first_port;
    return BackendRule{
        .binding = binding,
        .storage_port = port,
        .custom_types = NonOnnxTypesAmong(compilation_.lattice, problem_.shared_types[port].types),
        .widened = widened,
        .sources = sources_};
  }

  Problem::NodeRule MakeMethodRule(int binding, Method method) const {
    const Compilation& compilation = compilation_;
    return [&compilation, binding, method = std::move(method), sources = sources_](
               RuleContext& context, const Rule& op_rule) {
      if (sources) SettleBackendOperands(context, compilation, *sources);
      const auto own_rule = [&](RuleContext& node) {
        ApplyMethod(node, method, compilation.slots.bound[binding].first_port);
      };
      // An entry under `ops` takes only the nodes that the method refuses.
      if (op_rule && context.Trial(own_rule)) {
        op_rule(context);
      } else {
        own_rule(context);
      }
    };
  }

  // A constant that leaves its backend does so in the backend's type, not in its reader's.
  static void SettleBackendOperands(RuleContext& context, const Compilation& compilation,
                                    const ValueSources& sources) {
    for (int i = 0; i < context.input_count(); ++i) {
      const ValueId value = context.ValueAt(In(i));
      if (!value || sources[value].logical) continue;
      const int maker = sources[value].maker;
      if (maker < 0 || compilation.spec.slots[maker].role != Role::kBackend) continue;
      context.Equate(In(i), context.SharedType(compilation.slots.bound[maker].first_port));
    }
  }

  void RefuseMethod(Role role, NodeId node) {
    compilation_.slots.faulty.push_back(node);
    const Op& op = model_.OpOf(node);
    const std::string message =
        fmt::format("the {} role has no op `{}`", RoleName(role),
                    op.domain == dialect::MethodDomain(role) ? op.name : QualifiedName(op));
    findings_.ReportOnce(checks::kUnknownMethod, message, [&] {
      return DiagnosticAt(model_, node, message, SuggestMethod(role, op));
    });
  }

  static std::string SuggestMethod(Role role, const Op& op) {
    if (op.domain != dialect::MethodDomain(role)) {
      return fmt::format("correct the node's domain or its `{}`", dialect::kTraitKey);
    }
    std::vector<std::string_view> names;
    for (const Method& method : MethodsOf(role)) names.push_back(method.name);
    if (names.empty()) return "correct the name, or describe the op under `ops` in spec.json";
    return SuggestName(op.name, names);
  }

  Compilation& compilation_;
  const Model& model_;
  Problem& problem_;
  Findings& findings_;
  std::shared_ptr<const ValueSources> sources_;  // Only if the model uses a backend.
  absl::flat_hash_map<std::pair<int, OpId>, Problem::NodeRuleId> made_;
};

}  // namespace

void AddSlotPorts(Compilation& compilation, const Remarks& remarks) {
  const Lattice& lattice = compilation.lattice;
  const TypeSet storable = StorableTypes(compilation.spec, lattice);
  std::vector<SharedType>& shared = compilation.problem.shared_types;
  for (std::size_t i = 0; i < compilation.spec.slots.size(); ++i) {
    const Slot& binding = compilation.spec.slots[i];
    compilation.slots.bound[i].first_port = static_cast<int>(shared.size());
    for (const std::string_view port : PortsOf(binding.role)) {
      const auto given = binding.storage.find(std::string(port));
      const TypeId type = given == binding.storage.end() ? TypeId() : lattice.Find(given->second);
      shared.push_back({.types = type ? lattice.Leaves(type) : storable,
                        .origin = fmt::format("port `{}` of {}", port, NameBinding(binding))});
      if (shared.back().types.only()) continue;
      remarks.Emit(remarks::kPortLeftOpen, [&] {
        return RemarkBody{binding.place, {{"slot", binding.name}, {"port", std::string(port)}}};
      });
    }
  }
}

void AssignSlotRules(Compilation& compilation, Findings& findings) {
  if (compilation.slots.used.empty() && compilation.slots.faulty.empty()) return;
  SlotRuleMaker(compilation, findings).Run();
}

void RemarkOnBoundSlots(const Compilation& compilation, const Remarks& remarks) {
  for (const UsedSlot& slot : compilation.slots.used) {
    if (slot.binding == kNoBinding) continue;
    for (const NodeId node : slot.nodes) {
      remarks.Emit(remarks::kSlotBound, [&] {
        return RemarkBody{PlaceOf(compilation.model, node),
                          {{"slot", compilation.spec.slots[slot.binding].name},
                           {"role", std::string(RoleName(slot.role))},
                           {"slot-id", std::int64_t{slot.id}}}};
      });
    }
  }
}

}  // namespace bbc::core
