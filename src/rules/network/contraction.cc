#include "rules/network/contraction.h"

#include <algorithm>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"
#include "rules/signature/signature_rule.h"

namespace bbc::core {
namespace {

void RequireInnerDims(RuleContext& context, const Shape& a, const Shape& b) {
  const Dim columns = a[-1];
  const Dim rows = b[b.rank() == 1 ? -1 : -2];
  context.Require(Eq(columns, rows), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("cannot multiply {} by {}: the inner dims are {} and {}",
                                          a, b, columns, rows),
                   .help =
                       "check whether an operand needs a transpose, or a weight comes from "
                       "another configuration of the model",
                   .sizes = {columns, rows}};
  });
}

Shape MatrixBatch(const Shape& shape) {
  return Dims(shape.dims().begin(), shape.dims().end() - std::min(shape.rank(), 2));
}

Shape GemmOperand(const RuleContext& context, int input, std::string_view transposed) {
  const Shape matrix = ShapeOfRank(context, input, 2);
  return context.Int(transposed, 0) != 0 ? Shape{matrix[1], matrix[0]} : matrix;
}

// From opset 29, Gemm's first operand may be a vector or a batch of matrices.
Shape GemmRows(const RuleContext& context, int input) {
  if (!context.op().domain.empty() || context.opset() < 29)
    return GemmOperand(context, input, "transA");
  const Shape& rows = context.InputShape(input);
  if (rows.rank() < 2 || context.Int("transA", 0) == 0) return rows;
  return rows.With(-2, rows[-1]).With(-1, rows[-2]);
}

void GroupedMatMul(RuleContext& context) {
  const Shape tokens = ShapeOfRank(context, 0, 2);
  const bool transposed = context.Int("transB", 0) != 0;
  const Shape weights =
      ExpectShape(context, 1, Shape::OfRank(3).With(transposed ? 2 : 1, tokens[1]), "the weights");
  const Shape choices = ExpectShape(context, 2, {tokens[0], Dim()}, "the group indices");
  ExpectIndices(context, 2, 0, weights[0], "the group indices");
  const Shape bias = ExpectShape(context, 3, {weights[0], weights[transposed ? 1 : 2]}, "the bias");
  context.SetShape(0, {choices[0], choices[1], bias[1]});
}

// A scale or zero point of a right-hand operand: one in all, or one for each column.
void ExpectColumnwise(RuleContext& context, int input, const Shape& matrix, std::string_view role) {
  ExpectOneOrEach(context, input, matrix[-1], role);
  if (context.InputShape(input).rank() < 2) return;
  RequireBroadcastsTo(context, context.InputShape(input), matrix.With(-2, 1));
}

void MatMulInteger(RuleContext& context) {
  ExpectOneOrEach(context, 2, context.InputShape(0)[-2], "the first zero point");
  ExpectColumnwise(context, 3, context.InputShape(1), "the second zero point");
  MatMul(context);
}

void QLinearMatMul(RuleContext& context) {
  const Shape& a = context.InputShape(0);
  const Shape& b = context.InputShape(3);
  ExpectOneOrEach(context, 1, a[-2], "the first scale");
  ExpectOneOrEach(context, 2, a[-2], "the first zero point");
  ExpectColumnwise(context, 4, b, "the second scale");
  ExpectColumnwise(context, 5, b, "the second zero point");
  context.SetShape(0, MatMulShape(context, a, b));
}

}  // namespace

Shape MatMulShape(RuleContext& context, const Shape& a, const Shape& b) {
  if (a == Shape::Scalar() || b == Shape::Scalar()) {
    RuleContext::Fail(checks::kRankMismatch,
                      fmt::format("cannot multiply {} by {}: a scalar is not a matrix", a, b),
                      "use Mul to scale a tensor");
  }
  RequireInnerDims(context, a, b);
  if (!a.ranked() || !b.ranked()) return {};
  Dims result = BroadcastShapes(context, MatrixBatch(a), MatrixBatch(b)).dims();
  if (a.rank() > 1) result.push_back(a[-2]);
  if (b.rank() > 1) result.push_back(b[-1]);
  return result;
}

Shape GemmShape(RuleContext& context, int a, int b, int bias) {
  Shape result = MatMulShape(context, GemmRows(context, a), GemmOperand(context, b, "transB"));
  RequireBroadcastsTo(context, context.InputShape(bias), result);
  return result;
}

void MatMul(RuleContext& context) {
  context.SetShape(0, MatMulShape(context, context.InputShape(0), context.InputShape(1)));
}

void Gemm(RuleContext& context) { context.SetShape(0, GemmShape(context, 0, 1, 2)); }

void AddContractionRules(RuleRegistry& registry) {
  registry.Add("", {"MatMul"}, MatMul);
  registry.Add("", {"MatMulInteger"}, MatMulInteger);
  registry.Add("", {"QLinearMatMul"}, QLinearMatMul);
  registry.Add("", {"Gemm"}, Gemm);
  registry.Add("", {"GroupedMatMul"}, GroupedMatMul);
  registry.Add("", {"Det"}, SignatureRule({"(T[..., n, n]) -> T[...]"}));
}

}  // namespace bbc::core
