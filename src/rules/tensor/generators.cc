// Ops that make a tensor from attributes, sizes or chance.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/families.h"
#include "rules/tensor/floats.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

// The one attribute of a Constant that gives its value.
const Attribute& ConstantValue(const RuleContext& context) {
  const Attribute* value = nullptr;
  int count = 0;
  for (const Attribute& written : context.node().attributes) {
    if (!written.name.starts_with("value") && written.name != "sparse_value") continue;
    // A reference to an attribute that the call leaves out gives nothing.
    if (const Attribute* resolved = context.FindAttribute(written.name)) {
      value = resolved;
      ++count;
    }
  }
  if (count != 1) {
    RuleContext::Fail(count == 0 ? checks::kMissingAttribute : checks::kInvalidAttribute,
                      fmt::format("a Constant needs one value, but has {}", count),
                      "set `value`, or exactly one of its alternatives");
  }
  return *value;
}

void SetStoredConstant(RuleContext& context, TensorId id) {
  const Tensor& tensor = context.model().tensors[id];
  context.Narrow(Out(0), tensor.element);
  Fact fact;
  fact.shape = Shape::Of(tensor.dims);
  fact.stored = id;
  context.SetOutput(0, std::move(fact));
}

void SetWrittenConstant(RuleContext& context, const Attribute& value, ElementType type,
                        bool is_list) {
  context.Narrow(Out(0), type);
  const std::int64_t count =
      std::ssize(value.ints) + std::ssize(value.floats) + std::ssize(value.strings);
  std::vector<Element> elements;
  if (count <= kMaxKnownElements) {
    for (const std::int64_t number : value.ints) elements.emplace_back(Dim(number));
    for (const float number : value.floats) elements.emplace_back(double{number});
  }
  SetTensor(context, 0, is_list ? Shape{count} : Shape::Scalar(), Listed(std::move(elements)));
}

void ConstantRule(RuleContext& context) {
  const Attribute& value = ConstantValue(context);
  switch (value.kind) {
    case AttributeKind::kInt:
    case AttributeKind::kInts:
      return SetWrittenConstant(context, value, ElementType::kI64,
                                value.kind == AttributeKind::kInts);
    case AttributeKind::kFloat:
    case AttributeKind::kFloats:
      return SetWrittenConstant(context, value, ElementType::kF32,
                                value.kind == AttributeKind::kFloats);
    case AttributeKind::kString:
    case AttributeKind::kStrings:
      return SetWrittenConstant(context, value, ElementType::kString,
                                value.kind == AttributeKind::kStrings);
    default:
      if (value.tensor) SetStoredConstant(context, value.tensor);
  }
}

// Also settles the type of the output.
Element FillValue(RuleContext& context) {
  const Attribute* value = context.FindAttribute("value");
  if (value == nullptr || !value->tensor) {
    context.Narrow(Out(0), ElementType::kF32);
    return 0.0;
  }
  const Tensor& tensor = context.model().tensors[value->tensor];
  if (CheckedProduct(tensor.dims) != 1) {
    RuleContext::Fail(
        checks::kInvalidAttribute,
        fmt::format("`value` must have one element, but has shape {}", Shape::Of(tensor.dims)),
        "to repeat several elements, use Expand or Tile");
  }
  context.Narrow(Out(0), tensor.element);
  return CommonElement(context.ContentsOf(value->tensor));
}

void ConstantOfShapeRule(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  if (!context.Input(0).stored) RequireEvidentRank(context, 0, 1, 1);
  const Element value = FillValue(context);
  SetTensor(context, 0, ShapeOperand(context, 0, "filled"), Uniform(value));
}

Failure ZeroDelta() {
  return Failure{&checks::kInvalidOperand, "`delta` is 0, so the range never ends",
                 "use 1 to count up, or -1 to count down"};
}

Contents RangeContents(Dim start, Dim delta, Dim steps) {
  if (const auto count = steps.constant(); count && *count <= kMaxKnownElements) {
    std::vector<Element> elements;
    elements.reserve(std::max<std::int64_t>(*count, 0));
    for (std::int64_t i = 0; i < *count; ++i) elements.emplace_back(start + (delta * i));
    return Listed(std::move(elements));
  }
  const Dim last = start + ((steps - 1) * delta);
  if (Proven(Gt(delta, 0))) return Spanning({.least = start, .greatest = last});
  if (Proven(Lt(delta, 0))) return Spanning({.least = last, .greatest = start});
  return {};
}

// The number of steps from start to limit, which is negative if they lead away from it.
Dim FloatRangeSteps(RuleContext& context, const Element& start, const Element& limit,
                    const Element& delta) {
  context.Require(Cond(delta != Element(0.0)), ZeroDelta);
  // ONNX Runtime subtracts in the operands' type, and divides in doubles.
  const ElementType type =
      context.ElementTypeOf(In(0)) == ElementType::kF64 ? ElementType::kF64 : ElementType::kF32;
  const Element span = Compute(context, BinaryOp::kSub, type, limit, start);
  const Element steps = Compute(context, BinaryOp::kDiv, ElementType::kF64, span, delta);
  return Truncated(context, Compute(context, UnaryOp::kCeil, ElementType::kF64, steps));
}

void RangeRule(RuleContext& context) {
  ExpectScalar(context, 0, "`start`");
  ExpectScalar(context, 1, "`limit`");
  ExpectScalar(context, 2, "`delta`");
  const auto has_axes = [&](int input) { return context.InputShape(input).rank() > 0; };
  if ((has_axes(0) || has_axes(1) || has_axes(2)) && IsLiteral(context, 0) &&
      IsLiteral(context, 1) && IsLiteral(context, 2)) {
    for (int input = 0; input < 3; ++input) RequireRankBetween(context, input, 0, 0);
  }
  const auto operand = [&](int input) { return CommonElement(KnownContents(context, input)); };
  Dim steps;
  Contents contents;
  if (IsFloat(context.ElementTypeOf(In(0)))) {
    steps = FloatRangeSteps(context, operand(0), operand(1), operand(2));
  } else {
    const Dim start = AsDim(operand(0));
    const Dim delta = AsDim(operand(2));
    context.Require(Ne(delta, 0), ZeroDelta);
    steps = CeilDiv(AsDim(operand(1)) - start, delta);
    if (steps.known()) contents = RangeContents(start, delta, steps);
  }
  if (!steps.known()) {
    int unread = 0;
    while (unread < 2 && IsKnown(operand(unread))) ++unread;
    steps = UnreadSize(context, unread, "range");
  }
  SetTensor(context, 0, {Max(steps, 0)}, std::move(contents));
}

void ShapeRule(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return context.SetShape(0, Shape::OfRank(1));
  const auto bound = [&](std::string_view name, std::int64_t fallback) {
    const std::int64_t axis = context.Int(name, fallback);
    return std::clamp<std::int64_t>(axis < 0 ? axis + input.rank() : axis, 0, input.rank());
  };
  const std::int64_t start = bound("start", 0);
  const std::int64_t end = std::max(start, bound("end", input.rank()));
  SetTensor(context, 0, {end - start},
            Listed({input.dims().begin() + start, input.dims().begin() + end}));
}

void SizeRule(RuleContext& context) {
  SetTensor(context, 0, Shape::Scalar(), Listed({context.InputShape(0).ElementCount()}));
}

// The output has the type that `dtype` names, or else that of the input.
void TakeTypeOrFollowInput(RuleContext& context) {
  if (const std::optional<ElementType> type = ElementTypeAttribute(context, "dtype")) {
    context.Narrow(Out(0), *type);
  } else {
    context.Equate(In(0), Out(0));
  }
}

void RandomLikeRule(RuleContext& context) {
  TakeTypeOrFollowInput(context);
  KeepShape(context);
}

void EyeLikeRule(RuleContext& context) {
  TakeTypeOrFollowInput(context);
  context.SetShape(0, ShapeOfRank(context, 0, 2));
}

void RandomRule(RuleContext& context) {
  context.Narrow(Out(0), ElementTypeAttribute(context, "dtype").value_or(ElementType::kF32));
  const auto sizes = context.IntList("shape");
  if (!sizes) return;
  for (const std::int64_t size : *sizes) RequireAtLeast(context, size, 0, "a size");
  context.SetShape(0, Shape::Of(*sizes));
}

void MultinomialRule(RuleContext& context) {
  context.Narrow(Out(0), ElementTypeAttribute(context, "dtype").value_or(ElementType::kI32));
  const Shape input = ShapeOfRank(context, 0, 2);
  RequireAtLeast(context, input[0], 1, "the batch");
  RequireAtLeast(context, input[1], 1, "the number of classes");
  context.SetShape(0, {input[0], CountAttribute(context, "sample_size", 1)});
}

}  // namespace

void AddGeneratorRules(RuleRegistry& registry) {
  registry.Add("", {"Bernoulli", "RandomNormalLike", "RandomUniformLike"}, RandomLikeRule);
  registry.Add("", {"Constant"}, ConstantRule);
  registry.Add("", {"ConstantOfShape"}, ConstantOfShapeRule);
  registry.Add("", {"EyeLike"}, EyeLikeRule);
  registry.Add("", {"Multinomial"}, MultinomialRule);
  registry.Add("", {"RandomNormal", "RandomUniform"}, RandomRule);
  registry.Add("", {"Range"}, RangeRule);
  registry.Add("", {"Shape"}, ShapeRule);
  registry.Add("", {"Size"}, SizeRule);
}

}  // namespace bbc::core::tensor_rules
