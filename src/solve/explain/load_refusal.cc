#include "solve/explain/load_refusal.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "ir/walk_back.h"
#include "solve/engine/solver.h"

namespace bbc::core {
namespace {

bool ConstantsDiffer(Dim a, Dim b) { return a.constant() && b.constant() && a != b; }

// Leaves out the last `skipped` axes.
bool CannotBroadcast(const Shape& a, const Shape& b, int skipped = 0) {
  for (int axis = -1 - skipped; -axis <= std::min(a.rank(), b.rank()); --axis) {
    if (ConstantsDiffer(a[axis], b[axis]) && a[axis] != Dim(1) && b[axis] != Dim(1)) return true;
  }
  return false;
}

std::span<const std::int64_t> IntsOf(const RuleContext& context, std::string_view name) {
  const Attribute* attribute = context.FindAttribute(name);
  return attribute == nullptr ? std::span<const std::int64_t>() : attribute->ints;
}

bool IsAxisOf(const Shape& shape, std::int64_t axis) {
  return axis >= -shape.rank() && axis < shape.rank();
}

bool HasStrayAxis(const RuleContext& context) {
  const auto is_stray = [&](std::int64_t axis) { return !IsAxisOf(context.InputShape(0), axis); };
  return std::ranges::any_of(std::array{"axis", "axes", "perm"}, [&](std::string_view name) {
    return std::ranges::any_of(IntsOf(context, name), is_stray);
  });
}

bool AnyPair(const RuleContext& context, absl::FunctionRef<bool(const Shape&, const Shape&)> test) {
  for (int i = 1; i < context.input_count(); ++i) {
    if (test(context.InputShape(0), context.InputShape(i))) return true;
    if (test(context.InputShape(i - 1), context.InputShape(i))) return true;
  }
  return false;
}

bool RefusesConcat(const RuleContext& context) {
  const std::span<const std::int64_t> joined = IntsOf(context, "axis");
  if (joined.empty() || HasStrayAxis(context)) return !joined.empty();
  return AnyPair(context, [&](const Shape& a, const Shape& b) {
    for (int axis = 0; axis < a.rank() && a.rank() == b.rank(); ++axis) {
      const bool is_joined = axis == joined[0] || axis == joined[0] + a.rank();
      if (!is_joined && ConstantsDiffer(a[axis], b[axis])) return true;
    }
    return a.rank() != b.rank();
  });
}

bool RefusesMatMul(const RuleContext& context) {
  const Shape& a = context.InputShape(0);
  const Shape& b = context.InputShape(1);
  return a.rank() == 0 || b.rank() == 0 || ConstantsDiffer(a[-1], b[b.rank() == 1 ? 0 : -2]) ||
         CannotBroadcast(a, b, 2);
}

bool RefusesGemm(const RuleContext& context) {
  return context.InputShape(0).rank() != 2 || context.InputShape(1).rank() != 2;
}

// Its axes are an attribute, or a weight that the inference reads.
bool RefusesSqueeze(const RuleContext& context) {
  const Shape& shape = context.InputShape(0);
  const auto is_wrong = [&](std::int64_t axis) {
    return IsAxisOf(shape, axis) && ConstantsDiffer(shape[static_cast<int>(axis)], 1);
  };
  if (!context.Input(1).stored) return std::ranges::any_of(IntsOf(context, "axes"), is_wrong);
  return std::ranges::any_of(context.InputContents(1).elements, [&](const Element& element) {
    const Dim* axis = std::get_if<Dim>(&element);
    return axis != nullptr && is_wrong(axis->constant().value_or(shape.rank()));
  });
}

bool RefusesWindow(const RuleContext& context) {
  const int spatial = context.InputShape(0).rank() - 2;
  return std::ranges::any_of(std::array{"kernel_shape", "strides"}, [&](std::string_view name) {
    return !IntsOf(context, name).empty() && std::ssize(IntsOf(context, name)) != spatial;
  });
}

// Older versions of these ops check less.
constexpr int kFirstCheckedOpset = 11;

struct InferenceCheck {
  std::string_view op;
  bool (*refuses)(const RuleContext&);
  int since = kFirstCheckedOpset;
};

// tests/solve/test_load_refusals.py confirms each in ONNX Runtime.
constexpr auto kInferenceChecks = std::to_array<InferenceCheck>({
    {"ArgMax", HasStrayAxis},       {"ArgMin", HasStrayAxis},
    {"AveragePool", RefusesWindow}, {"Concat", RefusesConcat},
    {"Conv", RefusesWindow},        {"Gather", HasStrayAxis},
    {"Gemm", RefusesGemm},          {"LogSoftmax", HasStrayAxis},
    {"MatMul", RefusesMatMul},      {"MatMulInteger", RefusesMatMul},
    {"MaxPool", RefusesWindow},     {"ReduceMax", HasStrayAxis, 13},
    {"ReduceMean", HasStrayAxis},   {"ReduceMin", HasStrayAxis, 13},
    {"ReduceSum", HasStrayAxis},    {"Softmax", HasStrayAxis},
    {"Split", HasStrayAxis},        {"Squeeze", RefusesSqueeze},
    {"TopK", HasStrayAxis},         {"Transpose", HasStrayAxis},
});

bool InferenceRefuses(const RuleContext& context) {
  const Op& op = context.op();
  if (!op.standard() || !op.domain.empty() || op.opset < kFirstCheckedOpset) return false;
  for (int i = 0; i < context.input_count(); ++i) {
    if (context.Has(In(i)) && !context.InputShape(i).ranked()) return false;
  }
  // The slope of a PRelu is not looked at.
  if (op.Is(OpProperty::kBroadcasts) && op.name != "PRelu") {
    return AnyPair(context, [](const Shape& a, const Shape& b) { return CannotBroadcast(a, b); });
  }
  const auto* const check = std::ranges::find(kInferenceChecks, op.name, &InferenceCheck::op);
  return check != kInferenceChecks.end() && op.opset >= check->since && check->refuses(context);
}

// Whether a runtime that loads the model sees `fact` for this input of the main graph.
bool IsAsDeclared(const Value& input, const Fact& fact) {
  const DeclaredType* published = input.published();
  if (published == nullptr || !published->shape) return !fact.shape.ranked();
  return std::ranges::equal(*published->shape, fact.shape.dims(),
                            [](const DeclaredDim& declared, Dim size) {
                              return !size.constant() || declared.size == size.constant();
                            });
}

// Whether ONNX's inference gives a node's result the numbers that bbc does. It reads only stored
// operands, and does no arithmetic on sizes that are open.
bool IsInferred(const Model& model, const Frame& frame, ValueId result) {
  const Node& node = model.nodes[model.values[result].producer];
  const Op& op = model.ops[node.op];
  const Fact& fact = *frame[result].fact;
  if (op.callee || !op.standard() || !op.domain.empty() || MeasuredBy(model, result) ||
      !fact.form.plain() || std::ranges::any_of(node.attributes, [](const Attribute& each) {
        return static_cast<bool>(each.graph);
      })) {
    return false;
  }
  // It does not broadcast for these two, and rounds windows otherwise.
  const Attribute* rounding = FindAttribute(node.attributes, "ceil_mode");
  if (op.name == "PRelu" || op.name == "Einsum" ||
      (rounding != nullptr && std::ranges::count(rounding->ints, 1) > 0)) {
    return false;
  }
  Dims handed;
  for (const ValueId input : node.inputs) {
    if (!input) continue;
    const Fact& operand = *frame[input].fact;
    if (!operand.stored && !operand.contents.elements.empty()) return false;
    if (!operand.stored || operand.shape.rank() > 1) {
      handed.insert(handed.end(), operand.shape.dims().begin(), operand.shape.dims().end());
    }
  }
  const auto is_number = [](Dim size) { return size.constant().has_value(); };
  return op.Is(OpProperty::kBroadcasts) || std::ranges::all_of(handed, is_number) ||
         std::ranges::all_of(fact.shape.dims(), [&](Dim size) {
           return !is_number(size) || std::ranges::count(handed, size) > 0;
         });
}

// Whether the shapes of `values` may rest on what a runtime does not follow: the user's bindings,
// arithmetic on shapes, the state of a loop, or what other nodes require of the inputs.
bool ShapesNeedBbc(Solver& solver, const Frame& frame, std::span<const ValueId> values) {
  const Model& model = solver.model;
  bool from_call = false;
  const auto visit = [&](ValueId id) {
    const Value& value = model.values[id];
    const Fact* fact = frame[id].fact;
    bool hidden = solver.scopes.Current(fact) != fact;
    if (value.kind == ValueKind::kInput) {
      from_call |= frame.caller != nullptr;
      hidden = hidden || model.graphs[value.graph].owner ||
               (frame.caller == nullptr && !IsAsDeclared(value, *fact));
    } else if (value.producer) {
      hidden = hidden || !IsInferred(model, frame, id);
    }
    return hidden ? WalkStep::kFound : WalkStep::kOn;
  };
  return WalkBack(model, values, visit) != WalkEnd::kNotFound ||
         (from_call && ShapesNeedBbc(solver, *frame.caller, model.nodes[frame.call].inputs));
}

// No runtime is known to check the subgraphs of an op that is not ONNX's.
bool IsInOpaqueRegion(const Model& model, const Frame& frame, NodeId node) {
  for (NodeId owner = node; (owner = model.graphs[model.nodes[owner].graph].owner);) {
    if (!model.OpOf(owner).standard()) return true;
  }
  return frame.caller != nullptr && IsInOpaqueRegion(model, *frame.caller, frame.call);
}

}  // namespace

bool IsRefusedAtLoad(const RuleContext& context) {
  return InferenceRefuses(context) &&
         !IsInOpaqueRegion(context.model(), context.frame(), context.node_id()) &&
         !ShapesNeedBbc(context.solver(), context.frame(), context.node().inputs);
}

}  // namespace bbc::core
