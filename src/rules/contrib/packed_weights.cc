// Products with, and rows of, weights that are quantised in blocks.

#include <cstdint>
#include <string_view>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/network/contraction.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// The attribute `bits`, which must fill bytes evenly.
std::int64_t PackedBits(const RuleContext& context) {
  return IntChoice(context, "bits", {4, 2, 8});
}

// Input 0 times a weight of `K` rows, and as many columns as that attribute says.
Shape ProjectedBy(RuleContext& context, std::string_view columns) {
  return MatMulShape(context, context.InputShape(0),
                     {CountAttribute(context, "K"), CountAttribute(context, columns)});
}

void MatMulNBits(RuleContext& context) {
  const std::int64_t rows = CountAttribute(context, "K");
  const std::int64_t columns = CountAttribute(context, "N");
  const std::int64_t block = QuantizationBlock(context);
  const std::int64_t bits = PackedBits(context);
  ExpectShape(context, 5, {columns}, "the bias");
  context.SetShape(0, ProjectedBy(context, "N"));
  if (context.Int("weight_prepacked", 0) != 0) return;

  // An empty weight stands for a projection that is left out, as by an adapter that is not loaded.
  const Dim blocks = CeilDiv(rows, block);
  const Shape weight = ShapeOfRank(context, 1, 3);
  const Shape full = {columns, blocks, block * bits / 8};
  if (!Proven(Not(IsEmpty(weight)))) {
    for (int axis = 0; axis < 3; ++axis) {
      context.Require(Or(Eq(weight[axis], full[axis]), Eq(weight[axis], 0)), [&] {
        return Failure{.check = &checks::kShapeMismatch,
                       .message = fmt::format("the packed weight must have shape {}, but has {}",
                                              full, weight),
                       .help = "check `K`, `N`, `bits` and `block_size` against the weight"};
      });
    }
    return;
  }
  ExpectShape(context, 1, full, "the packed weight");
  ExpectAnyShapeOf(context, 2, {{columns * blocks}, {columns, blocks}}, "the scales");
  ExpectAnyShapeOf(context, 4, {{rows}, {blocks * block}}, "the group indices");
  // Zero points that are bytes are packed like the weight, each column on its own.
  const ElementType zero_type = context.ElementTypeOf(In(3));
  if (zero_type == ElementType::kUndefined) return;
  const Dim zeros = zero_type == ElementType::kU8 ? CeilDiv(blocks * bits, 8) : blocks;
  ExpectAnyShapeOf(context, 3, {{columns * zeros}, {columns, zeros}}, "the zero points");
}

void MatMulBnb4(RuleContext& context) {
  Dims weight = {CountAttribute(context, "N"), CountAttribute(context, "K")};
  const Dim elements = weight[0] * weight[1];
  IntChoice(context, "quant_type", {0, 1});
  RequireAtLeast(context, context.InputShape(1).ElementCount(), CeilDiv(elements, 2),
                 "the size of the packed weight");
  RequireAtLeast(context, context.InputShape(2).ElementCount(),
                 CeilDiv(elements, QuantizationBlock(context)), "the number of scales");
  if (context.Int("transB", 1) != 0) std::swap(weight[0], weight[1]);
  context.SetShape(0, MatMulShape(context, context.InputShape(0), weight));
}

void ProjectPacked(RuleContext& context) { context.SetShape(0, ProjectedBy(context, "N")); }

// These also give the sum of their input and its skip connection.
void FusedGatedProjection(RuleContext& context) {
  ProjectPacked(context);
  context.SetShape(1, context.InputShape(0));
}

void FusedAttentionProjections(RuleContext& context) {
  context.SetShape(0, ProjectedBy(context, "Nq"));
  context.SetShape(1, ProjectedBy(context, "Nkv"));
  context.SetShape(2, ProjectedBy(context, "Nkv"));
  context.SetShape(3, context.InputShape(0));
}

// A table of floats has no zero points, may be one block, and may share scales along other axes.
void CheckFloatTableScales(RuleContext& context, const Shape& table, int blocked) {
  RequireOmitted(context, In(3), "the zero points", "a table of floats");
  const Dim blocks = context.Int("block_size", 128) == 0
                         ? 1
                         : CeilDiv(table[blocked], QuantizationBlock(context, 128));
  const Shape scales =
      ExpectShape(context, 2, Shape::OfRank(table.rank()).With(blocked, blocks), "the scales");
  RequireBroadcastsTo(context, scales.With(blocked, 1), table);
}

void CheckIntegerTableScales(RuleContext& context, const Shape& table, int blocked,
                             std::int64_t per_element) {
  const Dim blocks = CeilDiv(table[blocked], QuantizationBlock(context, 128));
  ExpectShape(context, 2, table.With(blocked, blocks), "the scales");
  ExpectShape(context, 3, table.With(blocked, CeilDiv(blocks, per_element)), "the zero points");
}

// An index that is out of range gives zeros.
void GatherBlockQuantized(RuleContext& context) {
  RequireRankBetween(context, 0, 2);
  const ElementType type = context.ElementTypeOf(In(0));
  if (type == ElementType::kUndefined) context.Defer();
  const Shape& stored = context.InputShape(0);
  if (type == ElementType::kUndefined || !stored.ranked()) return;
  const int axis = NormalizeAxis(context.Int("gather_axis", 0), stored.rank(), "gather_axis");
  const int blocked =
      NormalizeAxis(context.Int("quantize_axis", 1), stored.rank(), "quantize_axis");
  // Bytes hold several elements along the last axis.
  const bool bytes = type == ElementType::kU8;
  const std::int64_t per_element = bytes ? 8 / PackedBits(context) : 1;
  const Shape table = stored.With(-1, stored[-1] * per_element);
  RequireAttribute(!bytes || axis == 0, "gather_axis", "be 0 for a table of bytes");
  RequireAttribute(!bytes || blocked == table.rank() - 1, "quantize_axis",
                   "be the last axis of a table of bytes");
  if (bytes || type == ElementType::kI4 || type == ElementType::kU4) {
    CheckIntegerTableScales(context, table, blocked, per_element);
  } else {
    CheckFloatTableScales(context, table, blocked);
  }
  const Shape& indices = context.InputShape(1);
  if (!indices.ranked()) return;
  Dims result = table.dims();
  result.insert(result.erase(result.begin() + axis), indices.dims().begin(), indices.dims().end());
  context.SetShape(0, result);
}

void GatherPacked(RuleContext& context) {
  ShapeOfRank(context, 0, 2);
  context.Narrow(Out(0),
                 ElementTypeAttribute(context, "output_dtype").value_or(ElementType::kBF16));
  context.SetShape(0, WithTail(context.InputShape(1), 0, {CountAttribute(context, "K")}));
}

}  // namespace

void AddPackedWeightRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"MatMulNBits"}, MatMulNBits);
  AddMicrosoftOps(registry, {"MatMulBnb4"}, MatMulBnb4);
  AddMicrosoftOps(registry, {"MatMulNBitsQLoRA", "MatMulPacked"}, ProjectPacked);
  AddMicrosoftOps(registry, {"MatMulNBitsMlp"}, FusedGatedProjection);
  AddMicrosoftOps(registry, {"MatMulNBitsQkv"}, FusedAttentionProjections);
  AddMicrosoftOps(registry, {"MatMulFpQ4"}, "(f32[..., _], u8, i64[2]) -> f32[..., _]");
  AddMicrosoftOps(registry, {"MatMulBlockQuantizedFp4Weight"},
                  "(T[..., 2*k], u8[n, k], u8, f32, f32?, T[n]?) -> T[..., n]");
  AddMicrosoftOps(registry, {"MatMulBlockQuantizedFp8Weight"},
                  "(T[..., k], tensor[n, k], f32, f32?, T[n]?) -> T[..., n]");
  AddMicrosoftOps(registry, {"GatherBlockQuantized"}, GatherBlockQuantized);
  AddMicrosoftOps(registry, {"GatherPacked"}, GatherPacked);
}

}  // namespace bbc::core
