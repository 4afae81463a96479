#include <cstdint>
#include <optional>

#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// The cosine cache has a column for each pair of features that a head rotates.
void CheckRotatedFeatures(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const Dim pairs = context.InputShape(2)[1];
  const std::optional<std::int64_t> partial = OptionalCount(context, "rotary_embedding_dim");
  const std::optional<std::int64_t> heads = OptionalCount(context, "num_heads");
  if (input.rank() == 3 && !heads) {
    RequireAtLeast(context, pairs, 1, "the width of the cosine cache");
    SplitEvenly(context, input[2], pairs * 2, "the hidden size", "rotated features");
    return;
  }
  const Dim head_size = input.rank() == 3
                            ? SplitEvenly(context, input[2], *heads, "the hidden size", "heads")
                            : input[3];
  if (partial) {
    RequireAtLeast(context, head_size, *partial, "the head size");
    RequireAtLeast(context, pairs, *partial / 2, "the width of the cosine cache");
  } else if (input.rank() == 4) {
    RequireEqual(context, pairs, FloorDiv(head_size, 2),
                 "the width of the cosine cache and half the head size");
  }
}

void FusedRotaryEmbedding(RuleContext& context) {
  RequireRankBetween(context, 0, 3, 4);
  CheckRotatedFeatures(context);
  const Shape& input = context.InputShape(0);
  const Dim rows = context.InputShape(2)[0];
  // One id is the position of the first token; a matrix gives that of each.
  if (context.InputShape(1).rank() == 2 && context.InputShape(1).ElementCount() != Dim(1)) {
    ExpectShape(context, 1, {input[0], input[-2]}, "the position ids");
  }
  ExpectIndices(context, 1, 0, rows, "the position ids");
  if (context.Int("is_packed_batching", 0) == 0) {
    RequireAtLeast(context, rows, input[-2], "the length of the cosine cache");
  }
  KeepShape(context);
}

// Where the padding is removed, the token offsets tell the batch and the sequence.
void GatedRelativePositionBias(RuleContext& context) {
  const Shape& tokens = context.InputShape(context.Has(In(6)) ? 6 : 0);
  context.SetShape(0, {tokens[0], CountAttribute(context, "num_heads"), tokens[1], tokens[1]});
}

}  // namespace

void AddPositionRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"RotaryEmbedding"}, "(H, i64, H[m, r], H[m, r]) -> H",
                  FusedRotaryEmbedding);
  AddMicrosoftOps(registry, {"GemmaRotaryEmbedding"},
                  "(f32, f16[...], f16[...], f16[...], f16[...]) -> (f16[...], f16[...])");
  AddMicrosoftOps(registry, {"RelativePositionBias"}, "(H[_, n], i64, i64) -> H[1, n, $1, $2]");
  AddMicrosoftOps(registry, {"GatedRelativePositionBias"}, "(H, H, H, H, H, H, i32?) -> H",
                  GatedRelativePositionBias);
}

}  // namespace bbc::core
