// Ops whose result has the shape of their operands, broadcast together.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/extremes.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"
#include "rules/tensor/pointwise.h"

namespace bbc::core::tensor_rules {
namespace {

void Unary(RuleContext& context, UnaryOp op) {
  if (!MayBeKnown(context, 0)) return KeepShape(context);
  SetTensor(context, 0, context.InputShape(0),
            ComputeContents(context, op, context.ElementTypeOf(In(0)), KnownContents(context, 0)));
}

// Before opset 7 only the second operand stretches, on request, and from `axis` if that is given.
Shape LegacyBroadcast(RuleContext& context) {
  const Shape& a = context.InputShape(0);
  const Shape& b = context.InputShape(1);
  if (context.Int("broadcast", 0) == 0) return RequireSameShape(context, a, b, "the operands");
  if (!a.ranked() || !b.ranked() || b.ElementCount() == 1) return a;
  Dims aligned = b.dims();
  if (const std::optional<std::int64_t> axis = context.Int("axis")) {
    aligned.resize(std::max(b.rank(), a.rank() - NormalizeAxis(*axis, a.rank())), 1);
  }
  RequireBroadcastsTo(context, aligned, a);
  return a;
}

Shape BinaryShape(RuleContext& context) {
  if (context.opset() < 7) return LegacyBroadcast(context);
  return BroadcastShapes(context, context.InputShape(0), context.InputShape(1));
}

void BinaryShapeOnly(RuleContext& context) { context.SetShape(0, BinaryShape(context)); }

void RequireNonZeroDivisor(RuleContext& context, const Shape& result) {
  if (!IsInteger(context.ElementTypeOf(In(1)))) return;
  for (const Element& divisor : KnownContents(context, 1).elements) {
    const Cond usable = Ne(AsDim(divisor), 0);
    if (usable.is_true()) continue;
    context.Require(Or(usable, IsEmpty(result)), [] {
      return Failure{&checks::kInvalidOperand, "an integer is divided by 0",
                     "correct the constant or the arithmetic that gives the divisor"};
    });
  }
}

void Binary(RuleContext& context, BinaryOp op) {
  Shape shape = BinaryShape(context);
  if (op == BinaryOp::kDiv || op == BinaryOp::kMod || op == BinaryOp::kFmod) {
    RequireNonZeroDivisor(context, shape);
  }
  Contents contents;
  if (MayBeKnown(context, 0) && MayBeKnown(context, 1) && !context.Int("axis")) {
    contents = ComputeContents(context, op, context.ElementTypeOf(In(0)), KnownInput(context, 0),
                               KnownInput(context, 1), shape);
    if (op == BinaryOp::kMod && contents.elements.empty())
      contents = Spanning(ExtremesOfRemainders(context));
  }
  SetTensor(context, 0, std::move(shape), std::move(contents));
}

void ModRule(RuleContext& context) {
  const bool fmod = StrictFlag(context, "fmod");
  if (!fmod && context.opset() < 28 && IsFloat(context.ElementTypeOf(In(0)))) {
    RuleContext::Fail(checks::kInvalidAttribute, "`fmod` is 0, but the operands are floats",
                      "set `fmod` to 1");
  }
  Binary(context, fmod ? BinaryOp::kFmod : BinaryOp::kMod);
}

void BitShiftRule(RuleContext& context) {
  Choice(context, "direction", {"LEFT", "RIGHT"});
  BinaryShapeOnly(context);
}

// Without `op`, the contents are not computed.
void Variadic(RuleContext& context, std::optional<BinaryOp> op) {
  for (int input = 0; input < context.input_count(); ++input) {
    if (!MayBeKnown(context, input)) op.reset();
  }
  Shape shape = context.InputShape(0);
  Contents contents = op ? KnownContents(context, 0) : Contents();
  for (int input = 1; input < context.input_count(); ++input) {
    const Shape& next = context.InputShape(input);
    Shape joint = context.opset() < 8 ? RequireSameShape(context, shape, next, "the operands")
                                      : BroadcastShapes(context, shape, next);
    if (op) {
      contents = ComputeContents(context, *op, context.ElementTypeOf(In(0)),
                                 {.shape = &shape, .contents = &contents},
                                 KnownInput(context, input), joint);
    }
    shape = std::move(joint);
  }
  SetTensor(context, 0, std::move(shape), std::move(contents));
}

void WhereRule(RuleContext& context) {
  Shape shape = BroadcastShapes(context, context.InputShape(0), context.InputShape(1));
  shape = BroadcastShapes(context, shape, context.InputShape(2));
  Contents contents;
  if (MayBeKnown(context, 0)) {
    contents = ChooseContents(context, context.ElementTypeOf(In(1)), KnownInput(context, 0),
                              KnownInput(context, 1), KnownInput(context, 2), shape);
  }
  SetTensor(context, 0, std::move(shape), std::move(contents));
}

// One limit of a Clip: an attribute before opset 11, and then an input.
void ApplyLimit(RuleContext& context, std::string_view name, int input, BinaryOp op,
                Contents& contents) {
  RequireRankBetween(context, input, 0, 1);
  ExpectScalar(context, input, "a limit");
  const bool is_attribute = context.FindAttribute(name) != nullptr;
  if (!MayBeKnown(context, 0) || (!is_attribute && !context.Has(In(input)))) return;
  const Contents limit = Uniform(is_attribute ? Element(double{context.Float(name, 0)})
                                              : CommonElement(KnownContents(context, input)));
  const Shape& shape = context.InputShape(0);
  contents = ComputeContents(context, op, context.ElementTypeOf(In(0)),
                             {.shape = &shape, .contents = &contents},
                             {.shape = &shape, .contents = &limit}, shape);
}

void ClipRule(RuleContext& context) {
  Contents contents = KnownContents(context, 0);
  ApplyLimit(context, "min", 1, BinaryOp::kMax, contents);
  ApplyLimit(context, "max", 2, BinaryOp::kMin, contents);
  SetTensor(context, 0, context.InputShape(0), std::move(contents));
}

void PReluRule(RuleContext& context) {
  if (context.opset() < 7) return KeepShape(context);
  // ONNX stretches only the slope, but ONNX Runtime stretches both operands.
  BinaryShapeOnly(context);
}

void DropoutRule(RuleContext& context) {
  ExpectScalar(context, 1, "`ratio`");
  ExpectScalar(context, 2, "`training_mode`");
  RequireEvidentRank(context, 1, 0, 0);
  RequireEvidentRank(context, 2, 0, 0);
  if (AsCond(CommonElement(KnownContents(context, 2))).is_true()) {
    const auto ratio = InputFloats(context, 1);
    if (ratio && ratio->size() == 1 && (ratio->front() < 0 || ratio->front() >= 1)) {
      RuleContext::Fail(checks::kInvalidOperand,
                        fmt::format("`ratio` is {}, but must be at least 0 and below 1",
                                    static_cast<float>(ratio->front())),
                        "give the share of the elements that are dropped");
    }
  }
  KeepShape(context);
  context.SetShape(1, context.InputShape(0));
}

void SoftmaxRule(RuleContext& context) {
  const Shape& shape = context.InputShape(0);
  const std::int64_t axis = context.Int("axis", context.opset() < 13 ? 1 : -1);
  if (shape.ranked()) NormalizeAxis(axis, shape.rank());
  KeepShape(context);
}

void TriluRule(RuleContext& context) {
  RequireRankBetween(context, 0, 2);
  ExpectScalar(context, 1, "`k`");
  KeepShape(context);
}

void GeluRule(RuleContext& context) {
  Choice(context, "approximate", {"none", "tanh"});
  KeepShape(context);
}

void GatedUnitRule(RuleContext& context) {
  Choice(context, "approximate", {"none", "tanh"});
  context.SetShape(0, RequireSameShape(context, context.InputShape(0), context.InputShape(1),
                                       "the gate and the values"));
}

void AddEvaluatedRules(RuleRegistry& registry) {
  const auto unary = [&](std::string_view name, UnaryOp op) {
    registry.Add("", {name}, [op](RuleContext& context) { Unary(context, op); });
  };
  unary("Abs", UnaryOp::kAbs);
  unary("Ceil", UnaryOp::kCeil);
  unary("Floor", UnaryOp::kFloor);
  unary("Neg", UnaryOp::kNeg);
  unary("Not", UnaryOp::kNot);
  unary("Reciprocal", UnaryOp::kReciprocal);
  unary("Relu", UnaryOp::kRelu);
  unary("Round", UnaryOp::kRound);
  unary("Sign", UnaryOp::kSign);
  unary("Sqrt", UnaryOp::kSqrt);

  const auto binary = [&](std::string_view name, BinaryOp op) {
    registry.Add("", {name}, [op](RuleContext& context) { Binary(context, op); });
  };
  binary("Add", BinaryOp::kAdd);
  binary("Sub", BinaryOp::kSub);
  binary("Mul", BinaryOp::kMul);
  binary("Div", BinaryOp::kDiv);
  binary("Pow", BinaryOp::kPow);
  binary("And", BinaryOp::kAnd);
  binary("Or", BinaryOp::kOr);
  binary("Xor", BinaryOp::kXor);
  binary("Equal", BinaryOp::kEqual);
  binary("Less", BinaryOp::kLess);
  binary("LessOrEqual", BinaryOp::kLessOrEqual);
  binary("Greater", BinaryOp::kGreater);
  binary("GreaterOrEqual", BinaryOp::kGreaterOrEqual);

  const auto variadic = [&](std::string_view name, std::optional<BinaryOp> op) {
    registry.Add("", {name}, [op](RuleContext& context) { Variadic(context, op); });
  };
  variadic("Max", BinaryOp::kMax);
  variadic("Min", BinaryOp::kMin);
  variadic("Sum", BinaryOp::kAdd);
  variadic("Mean", std::nullopt);
}

}  // namespace

void AddElementwiseRules(RuleRegistry& registry) {
  AddEvaluatedRules(registry);
  registry.Add(
      "",
      {"Acos", "Acosh", "Asin",  "Asinh", "Atan", "Atanh", "BitwiseNot",     "Cos", "Cosh", "Erf",
       "Exp",  "Expm1", "IsInf", "IsNaN", "Log",  "Log1p", "RegexFullMatch", "Sin", "Sinh", "Tan"},
      KeepShape);
  registry.Add("",
               {"Celu", "Elu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Selu", "Shrink",
                "Sigmoid", "Softplus", "Softsign", "Swish", "Tanh"},
               KeepShape);
  registry.Add("", {"BitwiseAnd", "BitwiseOr", "BitwiseXor", "StringConcat"}, BinaryShapeOnly);
  registry.Add("", {"BitShift"}, BitShiftRule);
  registry.Add("", {"Clip"}, ClipRule);
  registry.Add("", {"Dropout"}, DropoutRule);
  registry.Add("", {"GeGLU", "SwiGLU"}, GatedUnitRule);
  registry.Add("", {"Gelu"}, GeluRule);
  registry.Add("", {"Hardmax", "LogSoftmax", "Softmax"}, SoftmaxRule);
  registry.Add("", {"Mod"}, ModRule);
  registry.Add("", {"PRelu"}, PReluRule);
  registry.Add("", {"Trilu"}, TriluRule);
  registry.Add("", {"Where"}, WhereRule);
}

}  // namespace bbc::core::tensor_rules
