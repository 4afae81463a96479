#include "check/target/target.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/text.h"
#include "check/runtime/runtime.h"
#include "check/target/broadcast_limit.h"
#include "check/target/target_report.h"
#include "check/target/value_limits.h"
#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "ops/catalogue.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

// Visits each node that a target would run, and checks its op.
class TargetWalk {
 public:
  TargetWalk(const Compilation& compilation, const Target& target, std::string label,
             Findings& findings)
      : compilation_(compilation),
        model_(compilation.model),
        target_(target),
        report_(compilation, std::move(label), findings),
        values_(compilation, target, report_) {
    if (target.ops) ops_.insert(target.ops->begin(), target.ops->end());
  }

  // Goes on into their subgraphs, and into the functions that they call.
  void CheckNodes(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) CheckNode(node);
    CheckPendingGraphs();
  }

  void CheckModel() {
    if (!model_.main) {
      for (const Body& body : model_.bodies) Enter(body.graph);
      CheckPendingGraphs();
      return;
    }
    const Graph& graph = model_.GraphOf(model_.main);
    CheckNodes(graph.nodes);
    for (const ValueId input : graph.inputs) values_.CheckValue({.value = input});
    // Other nodes have had their results checked.
    for (const ValueId output : graph.outputs) {
      const NodeId producer = output ? model_.values[output].producer : NodeId();
      if (output && model_.values[output].kind != ValueKind::kInput &&
          (!producer || model_.OpOf(producer).Is(OpProperty::kConstant))) {
        values_.CheckValue({.value = output});
      }
    }
  }

 private:
  void Enter(GraphId graph) {
    if (entered_.insert(graph).second) pending_.push_back(graph);
  }

  void CheckPendingGraphs() {
    for (std::size_t next = 0; next != pending_.size();) {
      for (const NodeId node : model_.graphs[pending_[next++]].nodes) CheckNode(node);
    }
  }

  // A bare name also stands for an op of another domain, unless it is that of an ONNX op.
  bool Lists(const Op& op) const {
    return ops_.contains(QualifiedName(op)) ||
           (op.domain.empty() && ops_.contains(fmt::format("ai.onnx.{}", op.name))) ||
           (ops_.contains(op.name) && !IsOnnxName(op.name));
  }

  // What ONNX adds after the model's opset must not change what a stored spec means.
  bool IsOnnxName(std::string_view name) const {
    constexpr int kAlwaysReservedUpTo = 27;
    int opset = kAlwaysReservedUpTo;
    for (const Op& op : model_.ops) {
      if (op.domain.empty()) opset = std::max(opset, op.opset);
    }
    return FindSchema("", name, opset).has_value();
  }

  void CheckNode(NodeId id) {
    const Node& node = model_.nodes[id];
    const Op& op = model_.OpOf(id);
    const bool reached = std::ranges::none_of(node.outputs, [&](ValueId output) {
      return output && compilation_.solution.values[output].unreached;
    });
    if (node.broken || !reached || op.Is(OpProperty::kConstant)) return;
    if (op.callee && !Lists(op)) Enter(model_.bodies[op.callee].graph);
    // The runtime and the other components run these, whatever the backend.
    if (model_.conventions.IsHostDomain(op.domain)) return;
    for (const Attribute& attribute : node.attributes) {
      if (attribute.graph) Enter(attribute.graph);
    }
    if (target_.ops && !op.callee && !Lists(op)) RefuseOp(id, *target_.ops);
    for (const ValueId input : node.inputs) values_.CheckValue({id, input});
    for (const ValueId output : node.outputs) values_.CheckValue({id, output});
    if (!target_.broadcast) CheckNoBroadcast(compilation_, id, report_);
  }

  void RefuseOp(NodeId node, std::span<const std::string> listed) {
    const std::string name = QualifiedName(model_.OpOf(node));
    report_.Refuse(checks::kTargetOp, name, {.node = node}, [&] {
      // Many ops are one letter away from another, so only a name that no op has can be a slip.
      std::vector<std::string_view> strangers;
      for (const std::string& each : listed) {
        if (!compilation_.rules.HasOwnRule("", each)) strangers.emplace_back(each);
      }
      const auto misspelt =
          model_.OpOf(node).domain.empty() ? NearestName(name, strangers) : std::nullopt;
      return TargetRefusal{
          fmt::format("{} does not run `{}`", report_.label(), name),
          misspelt
              ? fmt::format(R"(the target's `ops` has "{}": did you mean "{}"?)", *misspelt, name)
              : fmt::format(R"(export the model without it or, if the backend runs it, add "{}" )"
                            "to the target's `ops`",
                            name)};
    });
  }

  const Compilation& compilation_;
  const Model& model_;
  const Target& target_;
  TargetReport report_;
  ValueLimits values_;
  absl::flat_hash_set<std::string_view> ops_;
  std::vector<GraphId> pending_;
  absl::flat_hash_set<GraphId> entered_;
};

}  // namespace

void CheckTargets(const Compilation& compilation, Findings& findings) {
  const Spec& spec = compilation.spec;
  const Model& model = compilation.model;
  const auto label_of = [](const Slot& slot) {
    return fmt::format("the target of `{}`", slot.name);
  };
  bool walks = spec.target && LimitsNodes(*spec.target);
  if (spec.target) {
    std::vector<NodeId> of_recording;
    for (const BodyId body : model.main ? std::vector<BodyId>() : EntryPoints(model)) {
      std::ranges::copy(model.GraphOf(body).nodes, std::back_inserter(of_recording));
    }
    CheckRuntime(compilation, *spec.target, "this target",
                 model.main ? model.GraphOf(model.main).nodes : of_recording, findings);
  }
  for (std::size_t i = 0; i < compilation.slots.bound.size(); ++i) {
    const Slot& slot = spec.slots[i];
    if (!slot.target) continue;
    walks |= LimitsNodes(*slot.target);
    CheckRuntime(compilation, *slot.target, label_of(slot), compilation.slots.bound[i].nodes,
                 findings);
  }
  LintUnusedImports(compilation, findings);
  if (!walks) return;
  // Shapes are compared only at the sizes at which the model runs.
  DimEnv& env = *compilation.solution.env;
  const LearningScope scope(env);
  for (const SizeCondition& required : compilation.solution.requirements) {
    env.Learn(required.condition);
  }
  LearnBoundRanges(compilation.spec, compilation.solution);
  if (spec.target) TargetWalk(compilation, *spec.target, "this target", findings).CheckModel();
  for (std::size_t i = 0; i < compilation.slots.bound.size(); ++i) {
    const Slot& slot = spec.slots[i];
    if (!slot.target) continue;
    TargetWalk(compilation, *slot.target, label_of(slot), findings)
        .CheckNodes(compilation.slots.bound[i].nodes);
  }
}

}  // namespace bbc::core
