#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "bindings/roles.h"
#include "compilation/typed_diagnostic.h"
#include "compilation/wording.h"
#include "diag/checks/slots.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/dialect.h"
#include "slots/validate/checks.h"

namespace bbc::core {
namespace {

// Why a group of connected values stayed abstract. Of several, the last kind is the one to tell.
struct OpenCause {
  enum class Kind : std::uint8_t {
    kUnconstrained,
    kCalledAtTwoTypes,
    kOpWithoutRule,
    kUnknownDenotation,
    kOpenPort,
    kEarlierError,
  };
  Kind kind = Kind::kUnconstrained;
  ValueId value;
  int binding = kNoBinding;
};

struct OpenExplanation {
  std::string reason;
  std::string help;
};

// The first one, so f32 for `tensor`. None for a type with no leaf.
TypeId ExampleLeafOf(const Lattice& lattice, std::string_view id) {
  const TypeId type = lattice.Find(id);
  for (const TypeId leaf : lattice.ids()) {
    if (type && lattice.Leaves(type).Contains(leaf)) return leaf;
  }
  return {};
}

class ConcreteTypeChecker {
 public:
  explicit ConcreteTypeChecker(const Compilation& compilation)
      : compilation_(compilation), model_(compilation.model), solution_(compilation.solution) {}

  void Run(Findings& findings) {
    const std::vector<ValueId> offenders = FindOffenders();
    if (offenders.empty()) return;
    for (const ValueId value : model_.values.ids()) groups_.Add(value);
    for (const NodeId node : model_.nodes.ids()) Connect(node);
    for (const NodeId node : model_.nodes.ids()) BlameNode(node);
    BlameSlots();
    for (const ValueId value : offenders) {
      if (!dialect::UnknownDenotation(model_, compilation_.lattice, value).empty()) {
        Blame({.kind = OpenCause::Kind::kUnknownDenotation, .value = value});
      }
    }
    for (const ValueId value : offenders) Report(value, findings);
  }

 private:
  bool IsOpen(ValueId value) const {
    if (!value) return false;
    const SolvedValue& solved = solution_.values[value];
    return !solved.poisoned && !solved.unreached && compilation_.lattice[solved.type].abstract;
  }

  // In a recording, every value carries a denotation.
  std::vector<ValueId> FindOffenders() const {
    std::vector<ValueId> offenders;
    for (const ValueId id : model_.values.ids()) {
      if (!IsOpen(id)) continue;
      const Value& value = model_.values[id];
      const bool from_slot = value.producer && HasNodeRule(value.producer);
      if (dialect::IsRecording(model_) || from_slot ||
          dialect::IsDenoted(compilation_.lattice, value)) {
        offenders.push_back(id);
      }
    }
    return offenders;
  }

  ValueId GroupOf(ValueId value) {
    while (groups_[value] != value) value = groups_[value] = groups_[groups_[value]];
    return value;
  }

  void Unite(ValueId a, ValueId b) {
    if (!IsOpen(a) || !IsOpen(b)) return;
    const ValueId group = GroupOf(b);
    groups_[GroupOf(a)] = group;
  }

  void UnitePairs(std::span<const ValueId> a, std::span<const ValueId> b) {
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) Unite(a[i], b[i]);
  }

  // What a node reads and makes, with the ports of its subgraphs.
  std::vector<ValueId> ValuesAround(NodeId id) const {
    const Node& node = model_.nodes[id];
    std::vector<ValueId> values(node.outputs.begin(), node.outputs.end());
    values.insert(values.end(), node.inputs.begin(), node.inputs.end());
    for (const Attribute& attribute : node.attributes) {
      if (!attribute.graph) continue;
      const Graph& graph = model_.graphs[attribute.graph];
      values.insert(values.end(), graph.inputs.begin(), graph.inputs.end());
      values.insert(values.end(), graph.outputs.begin(), graph.outputs.end());
    }
    std::erase(values, ValueId());
    return values;
  }

  void Connect(NodeId node) {
    if (const BodyId callee = model_.OpOf(node).callee) {
      UnitePairs(model_.nodes[node].inputs, model_.GraphOf(callee).inputs);
      UnitePairs(model_.nodes[node].outputs, model_.GraphOf(callee).outputs);
      return;
    }
    ValueId last;
    for (const ValueId value : ValuesAround(node)) {
      if (!IsOpen(value)) continue;
      Unite(last, value);
      last = value;
    }
  }

  void Blame(OpenCause cause) {
    if (!IsOpen(cause.value)) return;
    OpenCause& known = causes_[GroupOf(cause.value)];
    if (cause.kind > known.kind) known = cause;
  }

  void BlameAround(NodeId node, OpenCause cause) {
    for (const ValueId value : ValuesAround(node)) {
      cause.value = value;
      Blame(cause);
    }
  }

  void BlameNode(NodeId id) {
    const Node& node = model_.nodes[id];
    const auto is_at_fault = [&](ValueId value) {
      return solution_.values[value].poisoned || model_.values[value].kind == ValueKind::kBroken;
    };
    if (node.broken || std::ranges::any_of(ValuesAround(id), is_at_fault)) {
      BlameAround(id, {.kind = OpenCause::Kind::kEarlierError});
    } else if (const BodyId callee = model_.ops[node.op].callee) {
      const std::vector<ValueId>& parameters = model_.GraphOf(callee).inputs;
      for (std::size_t i = 0; i < std::min(parameters.size(), node.inputs.size()); ++i) {
        if (IsOpen(node.inputs[i])) continue;
        Blame({.kind = OpenCause::Kind::kCalledAtTwoTypes, .value = parameters[i]});
      }
    } else if (std::ranges::any_of(node.outputs, [&](ValueId v) { return IsOpen(v); }) &&
               !compilation_.rules.Resolve(model_.ops[node.op]) && !HasNodeRule(id)) {
      for (const ValueId output : node.outputs) {
        Blame({.kind = OpenCause::Kind::kOpWithoutRule, .value = output});
      }
    }
  }

  bool HasNodeRule(NodeId node) const {
    return !compilation_.problem.node_rules.empty() && compilation_.problem.node_rules[node];
  }

  std::vector<std::string_view> OpenPortsOf(int binding) const {
    std::vector<std::string_view> open;
    int shared = compilation_.slots.bound[binding].first_port;
    for (const std::string_view port : PortsOf(compilation_.spec.slots[binding].role)) {
      if (compilation_.lattice[solution_.shared_types[shared++]].abstract) open.push_back(port);
    }
    return open;
  }

  void BlameSlots() {
    const SlotPlan& plan = compilation_.slots;
    for (const NodeId node : plan.faulty) {
      BlameAround(node, {.kind = OpenCause::Kind::kEarlierError});
    }
    for (int binding = 0; binding < std::ssize(plan.bound); ++binding) {
      if (OpenPortsOf(binding).empty()) continue;
      for (const NodeId node : plan.bound[binding].nodes) {
        BlameAround(node, {.kind = OpenCause::Kind::kOpenPort, .binding = binding});
      }
    }
  }

  OpenExplanation ExplainOpenPorts(int binding) const {
    const Slot& slot = compilation_.spec.slots[binding];
    const std::vector<std::string_view> ports = OpenPortsOf(binding);
    const auto given = slot.storage.find(std::string(ports.front()));
    const std::string_view open =
        given == slot.storage.end() ? std::string_view("tensor") : given->second;
    const TypeId example = ExampleLeafOf(compilation_.lattice, open);
    return {fmt::format("nothing settles {} {} of {}", ports.size() == 1 ? "port" : "ports",
                        QuotedNames(ports), NameBinding(slot)),
            example
                ? fmt::format(R"(give the slot a concrete type, as in "storage": {{"{}": "{}"}})",
                              ports.front(), compilation_.lattice[example].id)
                : fmt::format("declare a concrete type below `{}` under `types`", open)};
  }

  OpenExplanation Explain(const OpenCause& cause) const {
    switch (cause.kind) {
      case OpenCause::Kind::kOpenPort:
        return ExplainOpenPorts(cause.binding);
      case OpenCause::Kind::kUnknownDenotation:
        return {fmt::format("no type has the denotation `{}`",
                            dialect::UnknownDenotation(model_, compilation_.lattice, cause.value)),
                "declare a type with that denotation under `types` in spec.json"};
      case OpenCause::Kind::kOpWithoutRule:
        return {fmt::format("bbc has no rule for {}",
                            QualifiedName(model_.OpOf(model_.values[cause.value].producer))),
                "describe the op under `ops` in spec.json"};
      case OpenCause::Kind::kCalledAtTwoTypes:
        return {fmt::format("function `{}` is called with different types for `{}`",
                            PlaceOf(model_, cause.value).function, model_.values[cause.value].name),
                "make one function for each type"};
      case OpenCause::Kind::kUnconstrained:
      case OpenCause::Kind::kEarlierError:
        break;
    }
    return {"nothing settles it", "type the input that it comes from under `inputs` in spec.json"};
  }

  void Report(ValueId value, Findings& findings) {
    const ValueId group = GroupOf(value);
    const OpenCause cause = causes_[group];
    if (cause.kind == OpenCause::Kind::kEarlierError) return;
    const OpenExplanation why = Explain(cause);
    findings.ReportOnce(checks::kUnresolvedType, why.reason, [&] {
      return TypedDiagnosticAt(
          compilation_, value,
          fmt::format("`{}` ends at the abstract type `{}`: {}", model_.values[value].name,
                      compilation_.lattice[solution_.values[value].type].id, why.reason),
          why.help + ", or pass --permissive");
    });
  }

  const Compilation& compilation_;
  const Model& model_;
  const Solution& solution_;
  IdVector<ValueId, ValueId> groups_;  // Union-find over the open values.
  absl::flat_hash_map<ValueId, OpenCause> causes_;
};

}  // namespace

void CheckTypesAreConcrete(const Compilation& compilation, Findings& findings) {
  ConcreteTypeChecker(compilation).Run(findings);
}

}  // namespace bbc::core
