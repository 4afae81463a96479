#include <cstdint>
#include <vector>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/network/quantization.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void QLinearBinary(RuleContext& context) {
  for (const int scale : {1, 4, 6}) ExpectScalarQuantization(context, scale);
  context.SetShape(0, BroadcastShapes(context, context.InputShape(0), context.InputShape(3)));
}

void QLinearUnary(RuleContext& context) {
  ExpectSingleValues(context, {1, 2, 3, 4}, "a scale or zero point");
  KeepShape(context);
}

void QLinearSoftmax(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  if (input.ranked()) NormalizeAxis(context.Int("axis", -1), input.rank());
  KeepShape(context);
}

void QLinearWhere(RuleContext& context) {
  const Shape values = BroadcastShapes(context, context.InputShape(1), context.InputShape(4));
  context.SetShape(0, BroadcastShapes(context, context.InputShape(0), values));
}

// Unlike ONNX's ops, these take the zero points of an axis only as a vector.
Rule WithVectorZeroPoint(void (*standard)(RuleContext&)) {
  return [standard](RuleContext& context) {
    RequireRankBetween(context, 2, 0, 1);
    standard(context);
  };
}

// After the result's scale and zero point, each operand comes with its own.
void QLinearConcat(RuleContext& context) {
  if (context.input_count() % 3 != 2) {
    RuleContext::Fail(checks::kWrongArity,
                      fmt::format("the node has {}", Counted(context.input_count(), "input")),
                      "give a scale and a zero point for the result, then three inputs for each "
                      "operand: its data, its scale and its zero point");
  }
  const std::int64_t axis = context.RequiredInt("axis");
  context.Equate(In(1), Out(0));
  Shape common;
  Dim total = 0;
  for (int input = 2; input < context.input_count(); input += 3) {
    context.Equate(In(input), Out(0));
    const Shape operand = ExpectShape(context, input, common, "each operand");
    if (operand.ranked()) NormalizeAxis(axis, operand.rank());
    total = total + operand[axis];
    common = operand.With(axis, Dim());
  }
  context.SetShape(0, common.With(axis, total));
}

void ReduceIntegers(RuleContext& context) {
  const bool keep = context.RequiredInt("keepdims") != 0;
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return;
  std::vector<bool> reduced(input.rank(), ListLength(context, "axes") == 0);
  for (const std::int64_t axis : IntsOrNone(context, "axes")) {
    reduced[NormalizeAxis(axis, input.rank())] = true;
  }
  Dims result;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (keep || !reduced[axis]) result.push_back(reduced[axis] ? 1 : input[axis]);
  }
  context.SetShape(0, result);
}

}  // namespace

void AddQLinearRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"QuantizeLinear"}, WithVectorZeroPoint(QuantizeLinear));
  AddMicrosoftOps(registry, {"DequantizeLinear"}, WithVectorZeroPoint(DequantizeLinear));
  AddMicrosoftOps(registry, {"QLinearAdd", "QLinearMul"}, QLinearBinary);
  AddMicrosoftOps(registry, {"QLinearLeakyRelu", "QLinearSigmoid"}, QLinearUnary);
  AddMicrosoftOps(registry, {"QLinearSoftmax"}, QLinearSoftmax);
  AddMicrosoftOps(registry, {"QLinearWhere"}, QLinearWhere);
  AddMicrosoftOps(registry, {"QLinearConcat"}, QLinearConcat);
  AddMicrosoftOps(registry, {"QLinearReduceMean", "ReduceSumInteger"}, ReduceIntegers);
}

}  // namespace bbc::core
