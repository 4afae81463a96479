// Attention in which several query heads share a key head, over a cache that may be a buffer.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/network/attention.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

AttentionSizes ReadGroupedHeads(RuleContext& context) {
  const std::int64_t query_heads = CountAttribute(context, "num_heads");
  const std::int64_t cache_heads = CountAttribute(context, "kv_num_heads");
  SplitEvenly(context, query_heads, cache_heads, "the query heads", "key heads");
  RequireGivenTogether(context, In(1), In(2), "the key and the value");
  if (context.Has(In(1))) {
    AttentionSizes sizes = ReadMergedHeads(context, query_heads, cache_heads);
    sizes.value_size = RequireEqual(context, sizes.value_size, sizes.head_size,
                                    "the head sizes of the keys and the values");
    return sizes;
  }
  const Shape packed = ShapeOfRank(context, 0, 3);
  const Dim head_size =
      SplitEvenly(context, packed[2], query_heads + (2 * cache_heads), "the packed size", "heads");
  return {.batch = packed[0],
          .query_heads = query_heads,
          .cache_heads = cache_heads,
          .queries = packed[1],
          .keys = packed[1],
          .head_size = head_size,
          .value_size = head_size};
}

void RequireWholeVectors(RuleContext& context, Dim size, std::int64_t unit, std::string_view what) {
  context.Require(Eq(Mod(size, unit), 0), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("{} is {}, but must be a multiple of {}", what, size, unit),
        .help = "export this layer without fusing its attention"};
  });
}

void CheckGroupedRotation(RuleContext& context, const AttentionSizes& sizes, Dim total) {
  RequireGivenTogether(context, In(7), In(8), "the cosine cache and the sine cache");
  if (context.Int("do_rotary", 0) == 1) {
    RequireGiven(context, In(7), "the cosine cache", "`do_rotary`");
  }
  RequireWholeVectors(context, sizes.head_size, context.Has(In(7)) ? 16 : 8, "the head size");
  if (!context.Has(In(7))) return;
  const Shape cosines = ExpectShape(context, 8, ShapeOfRank(context, 7, 2), "the sine cache");
  RequireWholeVectors(context, cosines[1], 8, "the width of the cosine cache");
  RequireAtLeast(context, sizes.head_size, cosines[1] * 2, "the head size");
  RequireAtLeast(context, cosines[0], total, "the length of the cosine cache");
}

// Whether the cache is quantised in the way that the attribute `name` says.
bool IsQuantizedCache(RuleContext& context, std::string_view name, int scale) {
  const std::string kind = absl::AsciiStrToUpper(context.String(name, "NONE"));
  if (kind == "NONE") return false;
  RequireAttribute(kind == "PER_TENSOR" || kind == "PER_CHANNEL", name,
                   "be NONE, PER_TENSOR or PER_CHANNEL");
  RequireGiven(context, In(scale), "its scale", "a quantised cache");
  if (kind == "PER_TENSOR") ExpectElementCount(context, scale, 1, "the scale of the cache");
  return true;
}

// The sizes as the cache stores them: with 4 bits an element, two share a byte.
AttentionSizes StoredSizes(RuleContext& context, AttentionSizes sizes) {
  const bool quantized = IsQuantizedCache(context, "k_quant_type", 12);
  IsQuantizedCache(context, "v_quant_type", 13);
  if (!quantized && !context.Has(In(3))) context.Equate(In(0), Out(1));
  if (IntChoice(context, "kv_cache_bit_width", {0, 4, 8}) == 4) {
    sizes.head_size = sizes.value_size = CeilDiv(sizes.head_size, 2);
  }
  return sizes;
}

bool HasSlidingCache(const RuleContext& context) {
  return context.Int("sliding_window_cache", 0) == 1;
}

// Each row of the batch says how many of its new tokens are real.
bool HasPaddedQueries(const RuleContext& context) { return context.Has(In(16)); }

void CheckCausality(const RuleContext& context) {
  const std::int64_t window = context.Int("local_window_size", -1);
  if (IntChoice(context, "causal", {1, 0}) == 0) {
    RequireAttribute(window == -1, "local_window_size", "be -1 when `causal` is 0");
    RequireOmitted(context, In(16), "the lengths of the queries", "`causal=0`");
  }
  RequireAttribute(window > 0 || !HasSlidingCache(context), "local_window_size",
                   "be positive when `sliding_window_cache` is 1");
}

void CheckNewTokens(RuleContext& context, const AttentionSizes& sizes, Dim total) {
  // A layer that reads another layer's cache brings no keys of its own.
  const bool may_borrow =
      context.Has(In(3)) && !HasSlidingCache(context) && !HasPaddedQueries(context);
  context.Require(Or(Eq(sizes.keys, sizes.queries), And(Cond(may_borrow), Eq(sizes.keys, 0))), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("there are {} queries, but {} new keys", sizes.queries, sizes.keys),
        .help = "give one key and one value for each new token"};
  });
  if (HasPaddedQueries(context)) {
    RequireGiven(context, In(3), "the past key", "a padded query");
    ExpectShape(context, 16, {sizes.batch}, "the lengths of the queries");
    return;
  }
  RequireAtLeast(context, sizes.queries, 1, "the number of new tokens");
  context.Require(Or(Or(Le(sizes.batch, 1), Le(sizes.queries, 1)), Eq(sizes.queries, total)), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("{} new tokens follow a cache, which needs a batch of 1, "
                                          "not {}",
                                          sizes.queries, sizes.batch),
                   .help = "run such prompts one at a time, or feed them one token at a time"};
  });
}

// The cache grows by the new keys, unless it is a buffer with room for them.
Dim PresentLength(RuleContext& context, Dim past, Dim keys, Dim total) {
  if (HasSlidingCache(context)) {
    RequireAtLeast(context, past, context.Int("local_window_size", -1), "the length of the cache");
    return past;
  }
  RequireAtLeast(context, total, keys, "the total length");
  const Dim grown = HasPaddedQueries(context) ? Dim() : past + keys;
  context.Require(Or(Eq(total, grown), Le(total, past)), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the total length is {}, but a cache of {} and {} new keys make {}",
                               total, past, keys, grown),
        .help =
            "make the mask as long as the cache and the new keys together, or pass a cache "
            "buffer that is at least as long as the mask"};
  });
  if (!context.Has(In(3))) return grown;
  if (total.known()) return Max(past, total);
  return context.DataDependent("present_length", past.known() ? past : 0, grown);
}

void GroupQueryAttention(RuleContext& context) {
  const AttentionSizes sizes = ReadGroupedHeads(context);
  const AttentionSizes stored = StoredSizes(context, sizes);
  const Dim past = PastLength(context, 3, stored);
  CheckCausality(context);
  RequireRankBetween(context, 5, 1);
  ExpectElementCount(context, 5, sizes.batch, "the key lengths");
  RequireRankBetween(context, 6, 0, 1);
  const Dim total = ExpectScalar(context, 6, "the total length");
  RequireAtLeast(context, total, 1, "the total length");
  CheckNewTokens(context, sizes, total);
  CheckGroupedRotation(context, sizes, total);
  if (context.Has(In(9))) {
    RequireRankBetween(context, 9, 2);
    RequireEqual(context, context.InputShape(9)[0], sizes.batch,
                 "the rows of the position ids and of the query");
    RequireAtLeast(context, context.InputShape(9)[1], sizes.queries, "the position ids of a row");
  }
  CheckScoreBias(context, 10, sizes.Scores(total));
  ExpectShape(context, 11, {sizes.query_heads}, "the sinks");
  RequireGivenTogether(context, In(14), In(15), "the norms of the query and of the key");
  ExpectShape(context, 14, {sizes.head_size}, "the query's norm");
  ExpectShape(context, 15, {sizes.head_size}, "the key's norm");
  RequireGivenTogether(context, Out(1), Out(2), "the present key and the present value");
  if (IntChoice(context, "qk_output", {0, 1, 2}) != 0)
    RequireGiven(context, Out(3), "the scores", "`qk_output`");

  const Dim present = PresentLength(context, past, sizes.keys, total);
  if (!HasSlidingCache(context)) ExpectIndices(context, 5, 0, present, "the last key positions");
  context.SetShape(0, sizes.MergedHeads());
  context.SetShape(1, stored.KeyCache(present));
  context.SetShape(2, stored.ValueCache(present));
  context.SetShape(3, sizes.Scores(total));
}

// The caches, inputs 3 and 4, are pages that are written in place. Their last axis may be packed.
void PagedAttention(RuleContext& context) {
  const std::int64_t query_heads = CountAttribute(context, "num_heads");
  const std::int64_t cache_heads = CountAttribute(context, "kv_num_heads");
  const Shape query = ShapeOfRank(context, 0, 2);
  const bool packed = !context.Has(In(1));
  const Dim head_size = SplitEvenly(context, query[1], query_heads + (packed ? 2 * cache_heads : 0),
                                    "the query's size", "heads");
  const std::optional<std::int64_t> value_size = OptionalCount(context, "v_head_size");
  context.SetShape(0, {query[0], (value_size ? *value_size : head_size) * query_heads});
  context.SetShape(1, ShapeOfRank(context, 3, 4));
  context.SetShape(2, ShapeOfRank(context, 4, 4));
}

}  // namespace

void AddGroupedAttentionRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"GroupQueryAttention"}, GroupQueryAttention);
  AddMicrosoftOps(registry, {"PagedAttention", "SparsePagedAttention"}, PagedAttention);
  AddMicrosoftOps(
      registry, {"SparseAttention"},
      "(H[b, s, _], H?, H?, H[b, n, m, e], H[b, n, m, e], i32, i32, i32, i32, H?, H?) -> "
      "(H[b, s, @num_heads * e], H[b, n, m, e], H[b, n, m, e])");
}

}  // namespace bbc::core
