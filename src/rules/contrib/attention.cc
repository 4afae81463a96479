#include <cstdint>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/network/attention.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

bool SharesCacheBuffer(const RuleContext& context) {
  return context.Int("past_present_share_buffer", 0) != 0;
}

// A buffer that is filled in place comes with the length that is in use.
void RequireUsedLength(RuleContext& context, int input) {
  RequireGiven(context, In(input), "the length of the past", "`past_present_share_buffer`");
  ExpectSingleValues(context, {input}, "the length of the past");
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
  if (mask.rank() == 4) ExpectShape(context, input, {scores[0], 1, mask[3], Dim()}, "the mask");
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
  if (cached) RequireGiven(context, Out(1), "the present state", "a past state");
  const bool in_place = cached && SharesCacheBuffer(context);
  const Dim total = cached ? cache[3] + sizes.keys : sizes.keys;
  Shape scores = sizes.Scores(in_place ? Dim() : total);
  CheckKeyMask(context, mask, scores);
  context.SetShape(0, sizes.MergedHeads());
  context.SetShape(1, in_place ? cache : cache.With(3, total));
  return scores;
}

void ProjectedAttention(RuleContext& context) {
  if (context.Has(In(4)) && SharesCacheBuffer(context)) RequireUsedLength(context, 6);
  CheckScoreBias(context, 5, ProjectAndAttend(context, 3, 4));
}

void QuantizedAttention(RuleContext& context) {
  RequireAttribute(!context.Has(In(8)) || !SharesCacheBuffer(context), "past_present_share_buffer",
                   "be 0, since this op has no input for the length of the past");
  ExpectSingleValues(context, {3, 6}, "the input's scale or zero point");
  for (const int input : {4, 7}) {
    ExpectAnyShapeOf(context, input, {Shape::Scalar(), {1}, {context.InputShape(1)[1]}},
                     "the weight's scale or zero point");
  }
  ProjectAndAttend(context, 5, 8);
}

// Inputs 0 to 2 of MultiHeadAttention, in any of the ways that it packs them.
AttentionSizes ReadPackedHeads(RuleContext& context, Dim heads) {
  const Shape& query = context.InputShape(0);
  const Shape& key = context.InputShape(1);
  if (context.Has(In(2))) RequireGiven(context, In(1), "the key", "a value");
  if (!context.Has(In(2))) RequireRankBetween(context, 1, 5, 5);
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
    sizes.value_size = ExpectShape(context, 2, sizes.KeyCache(sizes.keys), "the value")[3];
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
  ExpectAnyShapeOf(context, 4,
                   {{scores[0]},
                    {(scores[0] * 3) + 2},
                    {scores[0], scores[3]},
                    {scores[0], scores[2], scores[3]}},
                   "the mask");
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
  RequireEqual(context, sizes.value_size, sizes.head_size,
               "the head sizes of the keys and the values");
  context.SetShape(0, sizes.MergedHeads());
  const Dim buffer = PastLength(context, 5, sizes);
  if (!context.Has(In(5))) return;
  RequireAttribute(SharesCacheBuffer(context) || !context.Has(Out(1)), "past_present_share_buffer",
                   "be 1 for a node that writes a cache");
  if (!SharesCacheBuffer(context)) return;
  RequireUsedLength(context, 7);
  context.SetShape(1, sizes.KeyCache(buffer));
  context.SetShape(2, sizes.ValueCache(buffer));
}

// Its tokens lie in one row, without padding, and the weight projects them.
void PackedAttention(RuleContext& context) {
  context.SetShape(0, {context.InputShape(0)[0], ReadProjection(context).MergedHeads()[2]});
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
}

}  // namespace

void AddFusedAttentionRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"Attention"},
                  "(H[b, s, d], H[d, w], H[w]?, i32?, H?, H?, i32?) -> (H, H?)",
                  ProjectedAttention);
  AddMicrosoftOps(registry, {"DecoderMaskedSelfAttention"},
                  "(H[b, s, d], H[d, w], H[w], i32?, H, H?, i32, i32?, i32?) -> (H, H)",
                  [](RuleContext& context) { ProjectAndAttend(context, 3, 4); });
  AddMicrosoftOps(registry, {"QAttention"},
                  "(Q[b, s, d], R[d, w], H[w], H, H, i32?, Q?, R?, H?) -> (H, H?)",
                  QuantizedAttention);
  AddMicrosoftOps(registry, {"MultiHeadAttention"}, MultiHeadAttention);
  AddMicrosoftOps(registry, {"DecoderMaskedMultiHeadAttention"}, DecoderMaskedMultiHeadAttention);
  AddMicrosoftOps(registry, {"LongformerAttention"},
                  "(H[b, s, d], H, H, H[b, s], H, H, i32[b, s]) -> H[b, s, d]");
  AddMicrosoftOps(registry, {"DecoderAttention"},
                  "(H[s, b, d], H, H, H, H, bool?, H?, H?, bool, bool, bool, bool) -> "
                  "(H[s, b, d], H[b, @num_heads, _, _]?, H[b, @num_heads, _, _]?)");
  AddPaddingFreeRules(registry);
}

}  // namespace bbc::core
