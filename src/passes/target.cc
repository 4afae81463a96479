#include "passes/target.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "passes/target_broadcast.h"

namespace bbc::core {
namespace {

struct TargetRefusal {
  std::string message;
  std::string help;
};

// The runtime and the other components run these, whatever the backend.
bool IsRunWithoutBackend(const Op& op) { return op.domain.starts_with("ai.bytesandbrains."); }

// Runtimes load it as a weight.
bool IsConstantOp(const Op& op) { return op.domain.empty() && op.name == "Constant"; }

class TargetCheck {
 public:
  TargetCheck(const Compilation& compilation, const TargetSpec& target, std::string label,
              Findings& findings)
      : model_(compilation.model),
        lattice_(compilation.lattice),
        solution_(compilation.solution),
        rules_(compilation.rules),
        target_(target),
        label_(std::move(label)),
        findings_(findings) {
    if (target.ops) ops_.insert(target.ops->begin(), target.ops->end());
    if (target.types) {
      for (const std::string& id : *target.types) {
        if (const TypeId type = lattice_.Find(id)) types_ = types_ | lattice_.Leaves(type);
      }
    }
    for (const InputDim& dim : solution_.input_dims) input_dims_.emplace(dim.name, &dim);
  }

  // Goes on into their subgraphs, and into the functions that they call.
  void CheckNodes(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) CheckNode(node);
    CheckPendingGraphs();
  }

  void CheckModel() {
    if (model_.is_recording()) {
      for (const Body& body : model_.bodies) Enter(body.graph);
      CheckPendingGraphs();
      return;
    }
    CheckNodes(model_.GraphOf(model_.main).nodes);
    node_ = {};
    for (const ValueId input : model_.GraphOf(model_.main).inputs) CheckValue(input);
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

  void Refuse(const Check& check, std::string_view cause, absl::FunctionRef<TargetRefusal()> why) {
    findings_.ReportOnce(check, fmt::format("{}/{}", label_, cause), [&] {
      auto [message, help] = why();
      if (!node_) {
        return Diagnostic{.message = message, .place = PlaceOf(model_, value_), .help = help};
      }
      return DiagnosticAt(model_, node_, message, help,
                          [&](ValueId value) { return DescribeValue(lattice_, solution_, value); });
    });
  }

  void CannotTell(std::string_view property) {
    Refuse(checks::kTargetUnchecked, property, [&] {
      return TargetRefusal{
          fmt::format("the {} of `{}` is unknown, so it may not fit {}", property, Name(), label_),
          "describe the op that it comes from under `ops`, or the input under `inputs`"};
    });
  }

  std::string_view Name() const { return model_.values[value_].name; }

  bool IsSilent(ValueId value) const {
    return !value || solution_.values[value].poisoned || solution_.values[value].unreached;
  }

  // A bare name also stands for an op of another domain, unless it is that of an ONNX op.
  bool Lists(const Op& op) const {
    return ops_.contains(QualifiedName(op)) ||
           (op.domain.empty() && ops_.contains(fmt::format("ai.onnx.{}", op.name))) ||
           (ops_.contains(op.name) && !rules_.HasOwnRule("", op.name));
  }

  void CheckNode(NodeId id) {
    const Node& node = model_.nodes[id];
    const Op& op = model_.OpOf(id);
    const bool reached = std::ranges::none_of(
        node.outputs, [&](ValueId output) { return output && solution_.values[output].unreached; });
    if (node.broken || !reached || IsConstantOp(op)) return;
    node_ = id;
    if (op.callee && !Lists(op)) Enter(model_.bodies[op.callee].graph);
    if (IsRunWithoutBackend(op)) return;
    for (const Attribute& attribute : node.attributes) {
      if (attribute.graph) Enter(attribute.graph);
    }
    if (target_.ops && !op.callee && !Lists(op)) RefuseOp(op);
    for (const ValueId input : node.inputs) CheckValue(input);
    for (const ValueId output : node.outputs) CheckValue(output);
    const bool failed = std::ranges::all_of(node.outputs, [&](ValueId v) { return IsSilent(v); });
    if (!target_.broadcast && !failed && PairsByBroadcasting(op)) CheckBroadcast(node);
  }

  void RefuseOp(const Op& op) {
    const std::string name = QualifiedName(op);
    Refuse(checks::kTargetOp, name, [&] {
      return TargetRefusal{
          fmt::format("{} does not run `{}`", label_, name),
          fmt::format("export the model without it or, if the backend runs it, add \"{}\" to the "
                      "target's `ops`",
                      name)};
    });
  }

  void CheckValue(ValueId value) {
    if (IsSilent(value) || !checked_.insert(value).second) return;
    value_ = value;
    const SolvedValue& solved = solution_.values[value];
    if (target_.types && !IsConstantParameter(value)) CheckType(solved.type);
    // Triggers, peers and the like have no shape.
    if (!lattice_.Meet(solved.type, lattice_.Find("tensor")) && !solved.fact->shape.ranked())
      return;
    if (target_.max_rank) CheckRank(solved.fact->shape, *target_.max_rank);
    if (target_.static_shapes) CheckStatic(solved.fact->shape);
  }

  // Such as a Reshape's target. An op that computes with one gives a result, which is checked.
  bool IsConstantParameter(ValueId id) const {
    const Value& value = model_.values[id];
    return solution_.values[id].type == TensorType(ElementType::kI64) &&
           (value.tensor || (value.producer && IsConstantOp(model_.OpOf(value.producer))));
  }

  void CheckType(TypeId type) {
    const TypeSet& possible = lattice_.Leaves(type);
    if (types_.Includes(possible)) return;
    if (!(types_ & possible).empty()) {
      CannotTell("type");
      return;
    }
    Refuse(checks::kTargetType, lattice_[type].id, [&] {
      return TargetRefusal{
          fmt::format("`{}` is {} and {} has only {}", Name(), lattice_.ShortName(type), label_,
                      lattice_.Describe(types_)),
          fmt::format("convert the model or, if the backend has this type, add \"{}\" to the "
                      "target's `types`",
                      lattice_[type].id)};
    });
  }

  void CheckRank(const Shape& shape, int max_rank) {
    if (!shape.ranked()) CannotTell("shape");
    if (shape.rank() <= max_rank) return;
    Refuse(checks::kTargetRank, fmt::to_string(shape.rank()), [&] {
      return TargetRefusal{fmt::format("`{}` has rank {} and {} allows at most {}", Name(),
                                       shape.rank(), label_, max_rank),
                           "merge axes with a Reshape, or drop those of size 1 with a Squeeze"};
    });
  }

  void CheckStatic(const Shape& shape) {
    if (!shape.ranked() && IsInputOfModel()) {
      Refuse(checks::kTargetDynamicShape, fmt::format("input {}", Name()), [&] {
        return TargetRefusal{
            fmt::format("`{}` has no shape and {} needs static shapes", Name(), label_),
            "give its shape under `inputs` in spec.json"};
      });
    } else if (shape.stage() == DimStage::kUnknown) {
      CannotTell("shape");
    }
    for (const Dim size : shape.dims()) {
      // Other symbols may cancel out with the one that bbc could not derive.
      if (size.constant() || StageOf(size) == DimStage::kUnknown) continue;
      for (const SymbolId symbol : SymbolsOf(size)) {
        if (refused_symbols_.insert(symbol).second) RefuseSymbol(solution_.env->symbol(symbol));
      }
    }
  }

  bool IsInputOfModel() const {
    const Value& value = model_.values[value_];
    return model_.main && value.kind == ValueKind::kInput &&
           value.graph == model_.bodies[model_.main].graph;
  }

  void RefuseSymbol(const Symbol& symbol) {
    const auto found = input_dims_.find(symbol.name);
    if (found == input_dims_.end()) {
      const std::string op = node_ ? QualifiedName(model_.OpOf(node_)) : "";
      Refuse(checks::kTargetDynamicShape, fmt::format("op {}", op), [&] {
        return TargetRefusal{
            fmt::format("data decides the size of `{}` and {} needs static shapes", Name(), label_),
            "use a mask or a fixed size in place of the op that makes it, or run that part "
            "elsewhere"};
      });
      return;
    }
    const InputDim& dim = *found->second;
    Refuse(checks::kTargetDynamicShape, fmt::format("dim {}", dim.name), [&] {
      const std::string subject =
          dim.declared_name.empty()
              ? fmt::format("dim {} of `{}`", dim.axis, model_.values[dim.input].name)
              : fmt::format("`{}`", dim.declared_name);
      return TargetRefusal{
          fmt::format("{} is not known at compile time and {} needs static shapes", subject,
                      label_),
          fmt::format("bind it with --dim to one size, as in `--dim {}=1`", dim.name)};
    });
  }

  void CheckBroadcast(const Node& node) {
    // Operands that are not scalars must all have the shape of the first such one.
    const Shape* first = nullptr;
    for (const ValueId input : node.inputs) {
      if (IsSilent(input)) continue;
      const Shape& shape = solution_.values[input].fact->shape;
      if (HasOneElement(shape)) continue;
      if (first == nullptr) {
        first = &shape;
      } else if (const Truth needed = NeedsBroadcast(*first, shape); needed != Truth::kNo) {
        RefuseBroadcast(*first, shape, needed == Truth::kYes);
        return;
      }
    }
  }

  void RefuseBroadcast(const Shape& a, const Shape& b, bool certain) {
    const std::string operands =
        fmt::format("operands are {} and {}", ShapeAsProduct(a), ShapeAsProduct(b));
    if (certain) {
      Refuse(checks::kTargetBroadcast, operands, [&] {
        return TargetRefusal{fmt::format("{} and {} does not broadcast", operands, label_),
                             "add an Expand, so that the operands have one shape"};
      });
      return;
    }
    Refuse(checks::kTargetUnchecked, "broadcast", [&] {
      return TargetRefusal{
          fmt::format("{}, which may differ, and {} does not broadcast", operands, label_),
          "bind the dims with --dim, give equal dims one name under `inputs`, or add an Expand"};
    });
  }

  const Model& model_;
  const Lattice& lattice_;
  const Solution& solution_;
  const RuleRegistry& rules_;
  const TargetSpec& target_;
  std::string label_;
  Findings& findings_;

  absl::flat_hash_set<std::string_view> ops_;
  TypeSet types_;
  absl::flat_hash_map<std::string_view, const InputDim*> input_dims_;

  std::vector<GraphId> pending_;
  absl::flat_hash_set<GraphId> entered_;
  absl::flat_hash_set<ValueId> checked_;
  absl::flat_hash_set<SymbolId> refused_symbols_;
  NodeId node_;  // What is being checked, and so where a refusal is placed.
  ValueId value_;
};

}  // namespace

void CheckTargets(const Compilation& compilation, Findings& findings) {
  const Spec& spec = compilation.spec;
  if (!spec.target && std::ranges::none_of(spec.slots, [](const SlotSpec& slot) {
        return slot.target.has_value();
      })) {
    return;
  }
  // Shapes are compared only at the sizes at which the model runs.
  DimEnv& env = *compilation.solution.env;
  env.Push();
  for (const SizeCondition& required : compilation.solution.requirements) {
    env.Learn(required.condition);
  }
  if (spec.target) TargetCheck(compilation, *spec.target, "this target", findings).CheckModel();
  for (std::size_t i = 0; i < compilation.slots.bound.size(); ++i) {
    const SlotSpec& slot = spec.slots[i];
    if (!slot.target) continue;
    TargetCheck(compilation, *slot.target, fmt::format("the target of `{}`", slot.name), findings)
        .CheckNodes(compilation.slots.bound[i].nodes);
  }
  env.Pop();
}

}  // namespace bbc::core
