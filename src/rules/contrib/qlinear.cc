#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/families.h"
#include "rules/network/quantization.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// The result broadcasts these inputs together. Each of the others is one scale or zero point.
Rule QLinearElementwise(std::vector<int> operands) {
  return [operands = std::move(operands)](RuleContext& context) {
    Shape result = Shape::Scalar();
    for (int input = 0; input < context.input_count(); ++input) {
      if (std::ranges::find(operands, input) != operands.end()) {
        result = BroadcastShapes(context, result, context.InputShape(input));
      } else {
        ExpectElementCount(context, input, 1, "a scale or zero point");
      }
    }
    context.SetShape(0, result);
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

void QLinearReduceMean(RuleContext& context) {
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
  AddMicrosoftOps(registry, {"QuantizeLinear"}, "(H, H, A?) -> A", QuantizeLinear);
  AddMicrosoftOps(registry, {"DequantizeLinear"}, "(A, H, A?) -> H", DequantizeLinear);
  AddMicrosoftOps(registry, {"QLinearAdd", "QLinearMul"}, "(Q, f32, Q?, Q, f32, Q?, f32, Q?) -> Q",
                  QLinearElementwise({0, 3}));
  AddMicrosoftOps(registry, {"QLinearLeakyRelu", "QLinearSigmoid", "QLinearSoftmax"},
                  "(Q, f32, Q?, f32, Q?) -> Q", QLinearElementwise({0}));
  AddMicrosoftOps(registry, {"QLinearWhere"}, "(bool, Q, f32, Q, Q, f32, Q, f32, Q) -> Q",
                  QLinearElementwise({0, 1, 4}));
  AddMicrosoftOps(registry, {"QLinearConcat"}, "(f32, Q, tensor+) -> Q", QLinearConcat);
  AddMicrosoftOps(registry, {"QLinearReduceMean"}, "(Q, f32, Q?, f32, Q?) -> Q", QLinearReduceMean);
}

}  // namespace bbc::core
