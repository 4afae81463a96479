#include "rules/network/attention.h"

#include <cstdint>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

bool SharesCacheBuffer(const RuleContext& context) {
  return context.Int("past_present_share_buffer", 0) != 0;
}

// Added to the scores. Only its batch and head axes broadcast.
void CheckScoreBias(RuleContext& context, int input, const Shape& scores) {
  const Shape bias =
      ExpectShape(context, input, {Dim(), Dim(), scores[2], scores[3]}, "the attention bias");
  RequireBroadcastsTo(context, {bias[0], bias[1]}, {scores[0], scores[1]});
}

// A mask of rank 1 holds the end of each row's keys, then perhaps their starts, or offsets.
void CheckKeyLengths(RuleContext& context, Dim count, Dim batch) {
  context.Require(Or(Eq(count, batch), Or(Eq(count, batch * 2), Eq(count, (batch * 3) + 2))), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("the mask holds {} lengths, but the batch has {} rows",
                                          count, batch),
                   .help = "give one length for each row of the batch"};
  });
}

// A mask of rank 4 is a table for the longest sequence.
void CheckKeyMask(RuleContext& context, int input, const Shape& scores) {
  const Shape& mask = context.InputShape(input);
  RequireRankBetween(context, input, 1, 4);
  if (mask.rank() == 1) CheckKeyLengths(context, mask[0], scores[0]);
  if (mask.rank() == 3) ExpectShape(context, input, {scores[0], scores[2], scores[3]}, "the mask");
  if (mask.rank() != 2) return;
  const Cond full = And(Eq(mask[0], scores[0]), Eq(mask[1], scores[3]));
  const Cond column = And(Eq(mask[1], 1), Or(Eq(mask[0], scores[0]), Eq(mask[0], 1)));
  context.Require(Or(full, column), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("the mask must have shape [{}, {}], but has {}",
                                          scores[0], scores[3], mask),
                   .help = "make the mask as long as the cache and the new keys together"};
  });
}

// The sizes of attention that projects its own queries, keys and values with the weight, input 1.
AttentionSizes ReadProjection(RuleContext& context) {
  const std::int64_t heads = CountAttribute(context, "num_heads");
  const Shape& input = context.InputShape(0);
  const Dim projected = context.InputShape(1)[1];
  Dims hidden;
  if (ListLength(context, "qkv_hidden_sizes") == 0) {
    hidden.assign(3, SplitEvenly(context, projected, 3, "the weight's columns", "projections"));
  } else {
    for (const std::int64_t size : IntsOrNone(context, "qkv_hidden_sizes")) {
      CheckAttributeRange("qkv_hidden_sizes", size, 1);
      hidden.push_back(size);
    }
    if (hidden.size() != 3 || hidden[0] != hidden[1]) {
      RuleContext::Fail(checks::kInvalidAttribute,
                        "`qkv_hidden_sizes` must hold three sizes, the first two equal",
                        "list the hidden sizes of the queries, the keys and the values");
    }
    RequireEqual(context, projected, hidden[0] + hidden[1] + hidden[2],
                 "the weight's columns and the sum of `qkv_hidden_sizes`");
  }
  return {.batch = input[0],
          .query_heads = heads,
          .cache_heads = heads,
          .queries = input[1],
          .keys = input[1],
          .head_size = SplitEvenly(context, hidden[0], heads, "the query's size", "heads"),
          .value_size = SplitEvenly(context, hidden[2], heads, "the value's size", "heads")};
}

// Keys and values share one cache. Gives the shape of the scores.
Shape ProjectAndAttend(RuleContext& context, int mask, int past) {
  const AttentionSizes sizes = ReadProjection(context);
  const Shape cache = ExpectShape(
      context, past, {2, sizes.batch, sizes.cache_heads, Dim(), sizes.head_size}, "the past state");
  const bool cached = context.Has(In(past));
  const bool in_place = cached && SharesCacheBuffer(context);
  const Dim total = cached ? cache[3] + sizes.keys : sizes.keys;
  Shape scores = sizes.Scores(in_place ? Dim() : total);
  CheckKeyMask(context, mask, scores);
  context.SetShape(0, sizes.MergedHeads());
  context.SetShape(1, in_place ? cache : cache.With(3, total));
  return scores;
}

// Inputs 0 to 2 of MultiHeadAttention, in any of the ways that it packs them.
AttentionSizes ReadPackedHeads(RuleContext& context, Dim heads) {
  const Shape& query = context.InputShape(0);
  const Shape& key = context.InputShape(1);
  if (key.rank() == 3) return ReadMergedHeads(context, heads, heads);
  AttentionSizes sizes{
      .batch = query[0], .query_heads = heads, .cache_heads = heads, .queries = query[1]};
  if (!context.Has(In(1))) {
    sizes.keys = sizes.queries;
    sizes.head_size =
        query.rank() == 3
            ? SplitEvenly(context, query[2], heads * 3, "the packed size", "heads")
            : ExpectShape(context, 0, {Dim(), Dim(), heads, 3, Dim()}, "the query")[4];
    sizes.value_size = sizes.head_size;
    return sizes;
  }
  sizes.head_size =
      SplitEvenly(context, ShapeOfRank(context, 0, 3)[2], heads, "the query's size", "heads");
  if (!context.Has(In(2))) {
    sizes.keys =
        ExpectShape(context, 1, {sizes.batch, Dim(), heads, 2, sizes.head_size}, "the key")[1];
    sizes.value_size = sizes.head_size;
  } else if (key.ranked()) {
    sizes.keys = ExpectShape(context, 1, sizes.KeyCache(Dim()), "the key")[2];
    sizes.value_size = ExpectShape(context, 2, sizes.ValueCache(sizes.keys), "the value")[3];
  }
  return sizes;
}

void MultiHeadAttention(RuleContext& context) {
  const AttentionSizes sizes = ReadPackedHeads(context, CountAttribute(context, "num_heads"));
  const Dim past = PastLength(context, 6, sizes);
  // With a stated past length, the cache is a buffer that is filled in place.
  const bool in_place = context.Has(In(6)) && context.Has(In(8));
  const Shape scores = sizes.Scores(in_place ? Dim() : past + sizes.keys);
  ExpectShape(context, 3, {sizes.query_heads * ((sizes.head_size * 2) + sizes.value_size)},
              "the bias");
  CheckKeyMask(context, 4, scores);
  // Unlike in Attention, a mask of one column does not stretch.
  if (context.InputShape(4).rank() == 2) {
    ExpectShape(context, 4, {scores[0], scores[3]}, "the mask");
  }
  CheckScoreBias(context, 5, scores);
  const Dim present = in_place ? past : scores[3];
  context.SetShape(0, sizes.MergedHeads());
  context.SetShape(1, sizes.KeyCache(present));
  context.SetShape(2, sizes.ValueCache(present));
  context.SetShape(3, scores);
}

void DecoderMaskedMultiHeadAttention(RuleContext& context) {
  const AttentionSizes sizes = ReadPackedHeads(context, CountAttribute(context, "num_heads"));
  RequireEqual(context, sizes.queries, 1, "the number of new tokens and the one that a step takes");
  context.SetShape(0, sizes.MergedHeads());
  if (!SharesCacheBuffer(context) || !context.Has(In(5))) return;
  const Dim buffer = PastLength(context, 5, sizes);
  context.SetShape(1, sizes.KeyCache(buffer));
  context.SetShape(2, sizes.ValueCache(buffer));
}

// Its tokens lie in one row, without padding, and the weight projects them.
void PackedAttention(RuleContext& context) {
  context.SetShape(0, {context.InputShape(0)[0], ReadProjection(context).MergedHeads()[2]});
}

AttentionSizes ReadGroupedHeads(RuleContext& context) {
  const std::int64_t query_heads = CountAttribute(context, "num_heads");
  const std::int64_t cache_heads = CountAttribute(context, "kv_num_heads");
  SplitEvenly(context, query_heads, cache_heads, "the query heads", "key heads");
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

void CheckGroupedLengths(RuleContext& context, const AttentionSizes& sizes, Dim total) {
  ExpectElementCount(context, 5, sizes.batch, "the key lengths");
  RequireAtLeast(context, total, 1, "the total length");
  context.Require(Or(Or(Le(sizes.batch, 1), Le(sizes.queries, 1)), Eq(sizes.queries, total)), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("{} new tokens follow a cache, which needs a batch of 1, "
                                          "not {}",
                                          sizes.queries, sizes.batch),
                   .help = "run such prompts one at a time, or feed them one token at a time"};
  });
  RequireAtLeast(context, context.InputShape(7)[0], total, "the length of the cosine cache");
}

// The present cache has the stated total length, unless the past one is a longer buffer.
void GroupQueryAttention(RuleContext& context) {
  AttentionSizes sizes = ReadGroupedHeads(context);
  context.SetShape(0, sizes.MergedHeads());
  RequireAtLeast(context, sizes.head_size, context.InputShape(7)[1] * 2, "the head size");
  ExpectShape(context, 11, {sizes.query_heads}, "the sinks");
  // A cache of 4 bits an element packs two in a byte.
  if (context.Int("kv_cache_bit_width", 0) == 4) {
    sizes.head_size = sizes.value_size = CeilDiv(sizes.head_size, 2);
  }
  if (!context.Has(In(3)) && context.String("k_quant_type", "NONE") == "NONE") {
    context.Equate(In(0), Out(1));
  }
  const Dim past = PastLength(context, 3, sizes);
  const Dim total = ExpectScalar(context, 6, "the total length");
  CheckGroupedLengths(context, sizes, total);
  CheckScoreBias(context, 10, sizes.Scores(total));
  const Dim present = total.known()
                          ? Max(past, total)
                          : context.DataDependent("present_length", past.known() ? past : 0, Dim());
  context.SetShape(1, sizes.KeyCache(present));
  context.SetShape(2, sizes.ValueCache(present));
  context.SetShape(3, sizes.Scores(total));
}

// The queries are [tokens, hidden], or [tokens, heads, 3, size] with the keys and the values.
void PackedMultiHeadAttention(RuleContext& context) {
  const Shape& query = context.InputShape(0);
  context.SetShape(0, {query[0], context.Has(In(2)) ? ShapeOfRank(context, 2, 2)[1]
                                                    : ShapeOfRank(context, 0, 4)[1] * query[3]});
}

void RemovePadding(RuleContext& context) {
  const Shape& padded = context.InputShape(0);
  context.SetShape(0, {context.DataDependent("tokens", 0, padded[0] * padded[1]), padded[2]});
}

// These ops see a batch as one row of its real tokens.
void AddPaddingFreeRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"RemovePadding"},
                  "(H[b, s, _], i32[b]) -> (H, i32[b, s], i32[b + 1], i32[1])", RemovePadding);
  AddMicrosoftOps(registry, {"RestorePadding"}, "(H[_, d], i32[b, s]) -> H[b, s, d]");
  AddMicrosoftOps(registry, {"PackedAttention"},
                  "(H[_, d], H[d, w], H[w], i32[b, _], i32[b + 1], H?) -> H", PackedAttention);
  AddMicrosoftOps(registry, {"PackedMultiHeadAttention"},
                  "(H, H?, H?, H?, i32[b, _], i32[b + 1], H?) -> H", PackedMultiHeadAttention);
  AddMicrosoftOps(registry, {"PagedAttention"},
                  "(H[t, _], H?, H?, H[n, m, k, e], H[n, m, k, e], i32, i32, i32, H?, H?) -> "
                  "(H[t, @num_heads * e], H[n, m, k, e]?, H[n, m, k, e]?)");
}

}  // namespace

void AddFusedAttentionRules(RuleRegistry& registry) {
  AddMicrosoftOps(
      registry, {"Attention"}, "(H[b, s, d], H[d, w], H[w]?, i32?, H?, H?, i32?) -> (H, H?)",
      [](RuleContext& context) { CheckScoreBias(context, 5, ProjectAndAttend(context, 3, 4)); });
  AddMicrosoftOps(registry, {"DecoderMaskedSelfAttention"},
                  "(H[b, s, d], H[d, w], H[w], i32?, H, H?, i32, i32?, i32?) -> (H, H)",
                  [](RuleContext& context) { ProjectAndAttend(context, 3, 4); });
  AddMicrosoftOps(registry, {"QAttention"},
                  "(Q[b, s, d], R[d, w], H[w], H, H, i32?, Q?, R?, H?) -> (H, H?)",
                  [](RuleContext& context) { ProjectAndAttend(context, 5, 8); });
  AddMicrosoftOps(registry, {"MultiHeadAttention"},
                  "(H, H?, H?, H[_]?, i32?, H?, H?, H?, i32?, i32?) -> (H, H?, H?, J?)",
                  MultiHeadAttention);
  AddMicrosoftOps(registry, {"DecoderMaskedMultiHeadAttention"},
                  "(H, H?, H?, i32?, H?, H?, H?, i32?, i32?, i32?, H?) -> (H, H?, H?, J?)",
                  DecoderMaskedMultiHeadAttention);
  AddMicrosoftOps(
      registry, {"GroupQueryAttention"},
      "(H[b, s, _], H[b, s, _]?, H[b, s, _]?, A?, A?, i32, i32, H[_, r]?, H[_, r]?, i64?, "
      "H?, H?, f32?, f32?) -> (H, A, A, H?)",
      GroupQueryAttention);
  AddMicrosoftOps(
      registry, {"SparseAttention"},
      "(H[b, s, _], H?, H?, H[b, n, m, e], H[b, n, m, e], i32, i32, i32, i32, H?, H?) -> "
      "(H[b, s, @num_heads * e], H[b, n, m, e], H[b, n, m, e])");
  AddMicrosoftOps(registry, {"LongformerAttention"},
                  "(H[b, s, d], H, H, H[b, s], H, H, i32[b, s]) -> H[b, s, d]");
  AddMicrosoftOps(registry, {"LinearAttention"}, "(H, H, H, J?, H?, H?) -> (H, J)",
                  LinearAttention);
  AddMicrosoftOps(registry, {"DecoderAttention"},
                  "(H[s, b, d], H, H, H, H, bool?, H?, H?, bool, bool, bool, bool) -> "
                  "(H[s, b, d], H[b, @num_heads, _, _]?, H[b, @num_heads, _, _]?)");
  AddPaddingFreeRules(registry);
}

}  // namespace bbc::core
