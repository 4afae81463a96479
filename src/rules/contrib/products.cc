#include <algorithm>
#include <string_view>
#include <utility>

#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/network/contraction.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

Shape FusedOperand(const RuleContext& context, int input, std::string_view transposed,
                   std::string_view batch_transposed) {
  const bool rows_first = context.Int(batch_transposed, 0) != 0;
  if (rows_first) {
    RequireRankBetween(context, input, 3);
    const int rank = context.InputShape(input).rank();
    if (rank > 0) RequireRankBetween(context, 1 - input, rank, rank);
  }
  const Shape& shape = context.InputShape(input);
  if (shape.rank() < 2) return shape;
  Dims dims = shape.dims();
  if (rows_first) std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
  if (context.Int(transposed, 0) != 0) std::swap(dims[dims.size() - 2], dims.back());
  return dims;
}

void FusedMatMul(RuleContext& context) {
  context.SetShape(0, MatMulShape(context, FusedOperand(context, 0, "transA", "transBatchA"),
                                  FusedOperand(context, 1, "transB", "transBatchB")));
}

// A product of inputs 0 and 1, with a bias for each column at the input `bias`.
Rule BiasedMatMul(int bias) {
  return [bias](RuleContext& context) {
    const Shape& weight = context.InputShape(1);
    if (weight.rank() >= 2) ExpectElementCount(context, bias, weight[-1], "the bias");
    MatMul(context);
  };
}

// The same, with the weight's scale and zero point at these inputs.
Rule ScaledMatMul(int scale, int zero_point, int bias) {
  return [scale, zero_point, product = BiasedMatMul(bias)](RuleContext& context) {
    const Dim columns = context.InputShape(1)[-1];
    ExpectOneOrEach(context, scale, columns, "the weight's scale");
    const Shape& weight = context.InputShape(1);
    // A stack of weights has one zero point, or a row of them for each weight.
    ExpectAnyShapeOf(
        context, zero_point,
        {Shape::Scalar(), {1}, weight.rank() == 2 ? Shape{columns} : Shape{1}, weight.With(-2, 1)},
        "the weight's zero point");
    product(context);
  };
}

// The result is unsigned only if both operands are.
void MatMulInteger16(RuleContext& context) {
  const ElementType a = context.ElementTypeOf(In(0));
  const ElementType b = context.ElementTypeOf(In(1));
  if (a == ElementType::kI16 || b == ElementType::kI16) context.Narrow(Out(0), ElementType::kI32);
  if (a == ElementType::kU16 && b == a) context.Narrow(Out(0), ElementType::kU32);
  if (a == ElementType::kUndefined || b == ElementType::kUndefined) context.Defer();
  MatMul(context);
}

void GemmFloat8(RuleContext& context) {
  context.Narrow(Out(0), ElementTypeAttribute(context, "dtype").value_or(ElementType::kF32));
  Gemm(context);
}

void QGemm(RuleContext& context) {
  if (context.Has(In(8))) {
    context.Equate(In(8), Out(0));
  } else if (!context.Has(In(7))) {
    context.Narrow(Out(0), ElementType::kF32);
  }
  const Shape result = GemmShape(context, 0, 3, 6);
  ExpectSingleValues(context, {1, 2, 7, 8}, "a scale or zero point");
  ExpectAnyShapeOf(context, 4, {Shape::Scalar(), {1}, {result[1]}}, "the second scale");
  ExpectShape(context, 5, context.InputShape(4), "the second zero point");
  context.SetShape(0, result);
}

void FusedGemm(RuleContext& context) {
  RequireAttribute(context.FindAttribute("activation") != nullptr, "activation", "be given");
  Choice(context, "activation",
         {"Relu", "Celu", "Elu", "HardSigmoid", "LeakyRelu", "ParametricSoftplus", "ScaledTanh",
          "Selu", "Sigmoid", "Softplus", "Softsign", "Tanh", "ThresholdedRelu"});
  Gemm(context);
}

}  // namespace

void AddFusedProductRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"FusedMatMul", "FusedMatMulActivation", "TransposeMatMul"},
                  FusedMatMul);
  AddMicrosoftOps(registry, {"FusedGemm"}, FusedGemm);
  AddMicrosoftOps(registry, {"GemmFastGelu"}, BiasedMatMul(2));
  AddMicrosoftOps(registry, {"DynamicQuantizeMatMul"}, ScaledMatMul(2, 3, 4));
  AddMicrosoftOps(registry, {"MatMulIntegerToFloat"}, [](RuleContext& context) {
    ExpectSingleValues(context, {4}, "the input's zero point");
    ScaledMatMul(3, 5, 6)(context);
  });
  AddMicrosoftOps(registry, {"GemmFloat8"}, GemmFloat8);
  AddMicrosoftOps(registry, {"MatMulInteger16"}, MatMulInteger16);
  AddMicrosoftOps(registry, {"QGemm"}, QGemm);
  AddMicrosoftOps(registry, {"CDist"}, "(T[m, k], T[n, k]) -> T[m, n]", [](RuleContext& context) {
    Choice(context, "metric", {"sqeuclidean", "euclidean"});
  });
  AddMicrosoftOps(registry, {"Inverse"}, "(T[..., n, n]) -> T[..., n, n]");
}

}  // namespace bbc::core
