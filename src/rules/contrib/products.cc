#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/families.h"
#include "rules/network/contraction.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

Shape FusedOperand(const RuleContext& context, int input, std::string_view transposed,
                   std::string_view batch_transposed) {
  const bool rows_first = context.Int(batch_transposed, 0) != 0;
  if (rows_first) RequireRankBetween(context, input, 3);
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
    ExpectOneOrEach(context, zero_point, columns, "the weight's zero point");
    product(context);
  };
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
  ExpectOneOrEach(context, 4, result[1], "the second scale");
  ExpectOneOrEach(context, 5, result[1], "the second zero point");
  context.SetShape(0, result);
}

// The attribute `bits`, which must fill bytes evenly.
std::int64_t PackedBits(const RuleContext& context) {
  const std::int64_t bits = context.Int("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`bits` is {}, but must be 2, 4 or 8", bits),
                      "quantise the model again, to one of these widths");
  }
  return bits;
}

void MatMulNBits(RuleContext& context) {
  const std::int64_t rows = CountAttribute(context, "K");
  const std::int64_t columns = CountAttribute(context, "N");
  const std::int64_t block = CountAttribute(context, "block_size");
  const Dim blocks = CeilDiv(rows, block) * columns;
  ExpectElementCount(context, 1, blocks * CeilDiv(block * PackedBits(context), 8),
                     "the packed weight");
  ExpectElementCount(context, 2, blocks, "the scales");
  // Zero points that are bytes are packed like the weight, each column on its own.
  if (context.ElementTypeOf(In(3)) == ElementType::kU8) {
    ExpectElementCount(context, 3, CeilDiv(CeilDiv(rows, block) * PackedBits(context), 8) * columns,
                       "the zero points");
  }
  ExpectShape(context, 5, {columns}, "the bias");
  context.SetShape(0, MatMulShape(context, context.InputShape(0), {rows, columns}));
}

void MatMulBnb4(RuleContext& context) {
  Dims weight = {CountAttribute(context, "N"), CountAttribute(context, "K")};
  if (context.Int("transB", 1) != 0) std::swap(weight[0], weight[1]);
  context.SetShape(0, MatMulShape(context, context.InputShape(0), weight));
}

// The table's shape once it is unpacked: bytes hold several elements along the last axis.
Shape UnpackedTable(RuleContext& context) {
  const Shape& table = context.InputShape(0);
  const ElementType type = context.ElementTypeOf(In(0));
  if (type == ElementType::kU8) return table.With(-1, table[-1] * (8 / PackedBits(context)));
  if (type != ElementType::kUndefined) return table;
  context.Defer();
  return table.With(-1, Dim());
}

void GatherBlockQuantized(RuleContext& context) {
  context.Narrow(In(0), {ElementType::kI4, ElementType::kU4, ElementType::kU8});
  const Shape table = UnpackedTable(context);
  const std::int64_t block = CountAttribute(context, "block_size", 128);
  if (!table.ranked()) return;
  const int axis = NormalizeAxis(context.Int("gather_axis", 0), table.rank(), "gather_axis");
  const int blocked = NormalizeAxis(context.Int("quantize_axis", 1), table.rank(), "quantize_axis");
  ExpectShape(context, 2, table.With(blocked, CeilDiv(table[blocked], block)), "the scales");
  ExpectIndices(context, 1, -table[axis], table[axis], "the indices");
  const Shape& indices = context.InputShape(1);
  if (!indices.ranked()) return;
  Dims result = table.dims();
  result.insert(result.erase(result.begin() + axis), indices.dims().begin(), indices.dims().end());
  context.SetShape(0, result);
}

}  // namespace

void AddFusedProductRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"FusedMatMul", "FusedMatMulActivation", "TransposeMatMul"},
                  "(T, T) -> T", FusedMatMul);
  AddMicrosoftOps(registry, {"FusedGemm"}, "(A, A, A?) -> A", Gemm);
  AddMicrosoftOps(registry, {"GemmFastGelu"}, "(H, H, H?) -> H", BiasedMatMul(2));
  AddMicrosoftOps(registry, {"DynamicQuantizeMatMul"}, "(f32, Q, f32, Q?, f32?) -> f32",
                  ScaledMatMul(2, 3, 4));
  AddMicrosoftOps(registry, {"MatMulIntegerToFloat"}, "(Q, R, H, H, Q?, R?, H?) -> H",
                  ScaledMatMul(3, 5, 6));
  AddMicrosoftOps(registry, {"GemmFloat8"}, "(A, B, H?, f32?, f32?, f32?) -> tensor", GemmFloat8);
  AddMicrosoftOps(registry, {"MatMulInteger16"}, "(i16, i16) -> i32", MatMul);
  AddMicrosoftOps(registry, {"QGemm"}, "(Q, f32, Q, R, f32, R, i32?, f32?, S?) -> A", QGemm);
  AddMicrosoftOps(registry, {"MatMulNBits"}, "(H, u8, H, A?, i32?, H?) -> H", MatMulNBits);
  AddMicrosoftOps(registry, {"MatMulBnb4"}, "(H, u8, H) -> H", MatMulBnb4);
  AddMicrosoftOps(registry, {"MatMulFpQ4"}, "(f32[..., _], u8, i64[2]) -> f32[..., _]");
  AddMicrosoftOps(registry, {"GatherBlockQuantized"}, "(A, I, H, A?) -> H", GatherBlockQuantized);
  AddMicrosoftOps(registry, {"CDist"}, "(T[m, k], T[n, k]) -> T[m, n]");
  AddMicrosoftOps(registry, {"Inverse"}, "(T[..., n, n]) -> T[..., n, n]");
}

}  // namespace bbc::core
