#include <cstdint>
#include <optional>
#include <span>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// Checks the caches, which have a column for each pair of features that a head rotates, and gives
// the number of features that are rotated.
Dim CheckRotation(RuleContext& context) {
  RequireRankBetween(context, 0, 3, 4);
  const Shape& input = context.InputShape(0);
  const Shape cosines = ExpectShape(context, 3, ShapeOfRank(context, 2, 2), "the sine cache");
  if (context.Int("is_packed_batching", 0) == 0) {
    RequireAtLeast(context, cosines[0], input[-2], "the length of the cosine cache");
  }
  KeepShape(context);
  const std::optional<std::int64_t> partial = OptionalCount(context, "rotary_embedding_dim");
  const std::optional<std::int64_t> heads = OptionalCount(context, "num_heads");
  RequireAttribute(heads || !partial, "num_heads", "be given with `rotary_embedding_dim`");
  if (input.rank() == 3 && !heads) {
    RequireAtLeast(context, cosines[1], 1, "the width of the cosine cache");
    SplitEvenly(context, input[2], cosines[1] * 2, "the hidden size", "rotated features");
    return cosines[1] * 2;
  }
  const Dim head_size = input.rank() == 3
                            ? SplitEvenly(context, input[2], *heads, "the hidden size", "heads")
                            : input[3];
  const Dim rotated = partial ? *partial : head_size;
  RequireAtLeast(context, head_size, rotated, "the head size");
  const Dim pairs = FloorDiv(rotated, 2);
  context.Require(Or(Eq(cosines[1], pairs), Eq(cosines[1], FloorDiv(head_size, 2))), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("the cosine cache has {} columns, but a head rotates {} "
                                          "pairs of features",
                                          cosines[1], pairs),
                   .help = "check `num_heads` and `rotary_embedding_dim` against the cache"};
  });
  return rotated;
}

void FusedRotaryEmbedding(RuleContext& context) {
  CheckRotation(context);
  const Shape& input = context.InputShape(0);
  const Dim rows = context.InputShape(2)[0];
  // One id is the position of the first token; a matrix gives that of each.
  if (context.InputShape(1).rank() >= 2) {
    ExpectShape(context, 1, {input[0], input[-2]}, "the position ids");
  } else if (context.InputShape(1).ranked()) {
    const Dim first = ExpectScalar(context, 1, "the first position");
    RequireAtLeast(context, rows, first + input[-2], "the length of the cosine cache");
  }
  ExpectIndices(context, 1, 0, rows, "the position ids");
}

// A token has a position in time, height and width, each for a section of the rotated features.
void MultimodalRotaryEmbedding(RuleContext& context) {
  IntChoice(context, "mrope_layout", {0, 1});
  const std::span<const std::int64_t> sections = IntsOrNone(context, "mrope_section");
  RequireAttribute(sections.size() == 3, "mrope_section", "hold three sizes");
  for (const std::int64_t size : sections) CheckAttributeRange("mrope_section", size, 0);
  const Shape& input = context.InputShape(0);
  if (input.rank() == 3) CountAttribute(context, "num_heads");
  const Dim pairs = sections[0] + sections[1] + sections[2];
  RequireEqual(context, CheckRotation(context), pairs * 2,
               "the rotated features and twice the sum of `mrope_section`");
  RequireEqual(context, context.InputShape(2)[1], pairs,
               "the width of the cosine cache and the sum of `mrope_section`");
  ExpectShape(context, 1, {3, input[0], input[-2]}, "the position ids");
  ExpectIndices(context, 1, 0, context.InputShape(2)[0], "the position ids");
}

// Where the padding is removed, the token offsets tell the batch and the sequence.
void GatedRelativePositionBias(RuleContext& context) {
  const Shape& tokens = context.InputShape(context.Has(In(6)) ? 6 : 0);
  context.SetShape(0, {tokens[0], CountAttribute(context, "num_heads"), tokens[1], tokens[1]});
}

}  // namespace

void AddPositionRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"RotaryEmbedding"}, FusedRotaryEmbedding);
  AddMicrosoftOps(registry, {"MRotaryEmbedding"}, MultimodalRotaryEmbedding);
  AddMicrosoftOps(registry, {"GemmaRotaryEmbedding"},
                  "(f32, f16[...], f16[...], f16[...], f16[...]) -> (f16[...], f16[...])");
  AddMicrosoftOps(registry, {"RelativePositionBias"}, "(H[_, n], i64, i64) -> H[1, n, $1, $2]");
  AddMicrosoftOps(registry, {"GatedRelativePositionBias"}, GatedRelativePositionBias);
}

}  // namespace bbc::core
