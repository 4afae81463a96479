#include "rules/network/attention.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// An attribute that counts heads; unknown if the node does not give it.
Dim StatedHeads(const RuleContext& context, std::string_view name) {
  return context.Int(name, 0) > 0 ? CountAttribute(context, name) : Dim();
}

// Checks inputs 0 to 2 as queries, keys and values of the form [batch, heads, length, size].
AttentionSizes ReadSplitHeads(RuleContext& context) {
  const Dim any;
  const Shape query =
      ExpectShape(context, 0, {any, StatedHeads(context, "q_num_heads"), any, any}, "the query");
  const Shape key = ExpectShape(
      context, 1, {query[0], StatedHeads(context, "kv_num_heads"), any, query[3]}, "the key");
  const Shape value = ExpectShape(context, 2, key.With(3, any), "the value");
  RequireAtLeast(context, value[1], 1, "the number of key heads");
  return {.batch = value[0],
          .query_heads = query[1],
          .cache_heads = value[1],
          .queries = query[2],
          .keys = value[2],
          .head_size = key[3],
          .value_size = value[3]};
}

void CheckAttentionMask(RuleContext& context, const Shape& scores) {
  const Shape& mask = context.InputShape(3);
  RequireBroadcastsTo(context, mask.With(-1, 1), scores);
  // ONNX also lets a mask of one column stretch and, from opset 24, a short one be padded. ONNX
  // Runtime runs neither, so they pass only where the model plainly means them.
  const Cond fits = Le(mask[-1], scores[-1]);
  const bool padded = context.opset() >= 24 && (context.Has(In(6)) || fits.is_true());
  if (mask[-1] == Dim(1)) return;
  context.Require(padded ? fits : Eq(mask[-1], scores[-1]), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the mask covers {} keys, but there are {}, the past ones "
                               "included",
                               mask[-1], scores[-1]),
        .help = "make the mask as long as the cache and the new keys together"};
  });
}

// From opset 25 ONNX Runtime runs the op's function body, which stretches a key of size 1.
bool MayStretchKey(const RuleContext& context) {
  const auto stretches = [&](int axis) {
    return context.InputShape(1)[axis] == 1 && context.InputShape(0)[axis] != 1;
  };
  return context.opset() >= 25 && (stretches(0) || stretches(-1));
}

void Attention(RuleContext& context) {
  if (context.Has(Out(3))) {
    CheckAttributeRange("qk_matmul_output_mode", context.Int("qk_matmul_output_mode", 0), -1, 3);
  }
  for (const std::string_view side : {"left_window_size", "right_window_size"}) {
    CheckAttributeRange(side, context.Int(side, -1), -1, std::numeric_limits<std::int64_t>::max());
  }
  for (int input = 0; input < 3; ++input) RequireRankBetween(context, input, 3, 4);
  const int rank = std::max(
      {context.InputShape(0).rank(), context.InputShape(1).rank(), context.InputShape(2).rank()});
  if (rank == 0) return;
  for (int input = 0; input < 3; ++input) RequireRankBetween(context, input, rank, rank);
  if (rank == 4 && context.opset() >= 25 &&
      (context.Int("q_num_heads") || context.Int("kv_num_heads")) && RankIsEvident(context, 0)) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      "operands of rank 4 hold their heads, so no attribute may count them",
                      "remove `q_num_heads` and `kv_num_heads`");
  }
  if (MayStretchKey(context))
    return context.Dispute("runtimes disagree on a key that must be stretched");
  const AttentionSizes sizes =
      rank == 4 ? ReadSplitHeads(context)
                : ReadMergedHeads(context, CountAttribute(context, "q_num_heads"),
                                  CountAttribute(context, "kv_num_heads"));
  SplitEvenly(context, sizes.query_heads, sizes.cache_heads, "the query heads", "key heads");
  const Dim total = PastLength(context, 4, sizes) + sizes.keys;
  CheckAttentionMask(context, sizes.Scores(total));
  ExpectShape(context, 6, {sizes.batch}, "the lengths without padding");
  context.SetShape(0, rank == 4 ? sizes.Scores(sizes.value_size) : sizes.MergedHeads());
  context.SetShape(1, sizes.KeyCache(total));
  context.SetShape(2, sizes.ValueCache(total));
  context.SetShape(3, sizes.Scores(total));
}

void FlexAttention(RuleContext& context) {
  const AttentionSizes sizes = ReadSplitHeads(context);
  SplitEvenly(context, sizes.query_heads, sizes.cache_heads, "the query heads", "key heads");
  context.SetShape(0, sizes.Scores(sizes.value_size));
}

void RotaryEmbedding(RuleContext& context) {
  OptionalCount(context, "num_heads");
  RequireRankBetween(context, 0, 3, 4);
  const Shape& input = context.InputShape(0);
  const Dim head_size = input.rank() == 3
                            ? SplitEvenly(context, input[2], CountAttribute(context, "num_heads"),
                                          "the hidden size", "heads")
                            : input[3];
  const std::optional<std::int64_t> partial = OptionalCount(context, "rotary_embedding_dim");
  const Dim rotated = partial ? *partial : head_size;
  RequireAtLeast(context, head_size, rotated, "the head size");
  const Dim pairs = FloorDiv(rotated, 2);
  const bool by_position = context.Has(In(3));
  const Shape cosines =
      ExpectShape(context, 1, by_position ? Shape{Dim(), pairs} : Shape{input[0], input[-2], pairs},
                  "the cosine cache");
  ExpectShape(context, 2, cosines, "the sine cache");
  if (by_position) {
    ExpectShape(context, 3, {input[0], input[-2]}, "the position ids");
    ExpectIndices(context, 3, 0, cosines[0], "the position ids");
    RequireAtLeast(context, cosines[0], input[-2], "the length of the cosine cache");
  }
  KeepShape(context);
}

void RequireGate(const RuleContext& context, int input, std::string_view update_rule,
                 std::string_view role) {
  if (context.Has(In(input))) return;
  RuleContext::Fail(
      checks::kWrongArity,
      fmt::format("the `update_rule` {} needs input {}, {}", update_rule, input, role),
      "give that input, or choose another `update_rule`");
}

}  // namespace

AttentionSizes ReadMergedHeads(RuleContext& context, Dim query_heads, Dim cache_heads) {
  const Shape query = ShapeOfRank(context, 0, 3);
  const Dim head_size = SplitEvenly(context, query[2], query_heads, "the query's size", "heads");
  const Shape key = ExpectShape(context, 1, {query[0], Dim(), cache_heads * head_size}, "the key");
  const Shape value = ExpectShape(context, 2, key.With(2, Dim()), "the value");
  return {.batch = value[0],
          .query_heads = query_heads,
          .cache_heads = cache_heads,
          .queries = query[1],
          .keys = value[1],
          .head_size = head_size,
          .value_size = SplitEvenly(context, value[2], cache_heads, "the value's size", "heads")};
}

Dim PastLength(RuleContext& context, int input, const AttentionSizes& sizes) {
  if (context.Has(In(input)) != context.Has(In(input + 1))) {
    RuleContext::Fail(checks::kWrongArity, "only one of the past key and the past value is given",
                      "give both caches, or neither");
  }
  if (!context.Has(In(input))) return 0;
  const Shape keys = ExpectShape(context, input, sizes.KeyCache(Dim()), "the past key");
  return ExpectShape(context, input + 1, sizes.ValueCache(keys[2]), "the past value")[2];
}

void LinearAttention(RuleContext& context) {
  const std::string_view update =
      Choice(context, "update_rule", {"gated_delta", "linear", "gated", "delta"});
  if (update.starts_with("gated")) RequireGate(context, 4, update, "the decay");
  if (update.ends_with("delta")) RequireGate(context, 5, update, "the update rate");
  const std::int64_t query_heads = CountAttribute(context, "q_num_heads");
  const std::int64_t key_heads = CountAttribute(context, "kv_num_heads");
  const std::optional<std::int64_t> value_heads = OptionalCount(context, "v_num_heads");
  if (value_heads) {
    RequireEqual(context, query_heads, key_heads,
                 "with `v_num_heads`, the query heads and key heads");
    SplitEvenly(context, *value_heads, key_heads, "the value heads", "key heads");
  }
  const std::int64_t state_heads = value_heads.value_or(key_heads);
  const Shape query = ShapeOfRank(context, 0, 3);
  const Shape steps = query.With(2, Dim());
  ExpectShape(context, 1, steps, "the key");
  const Shape value = ExpectShape(context, 2, steps, "the value");
  ExpectShape(context, 4, steps, "the decay");
  ExpectShape(context, 5, steps, "the update rate");
  const Shape state =
      ExpectShape(context, 3,
                  {value[0], state_heads,
                   SplitEvenly(context, query[2], query_heads, "the query's size", "heads"),
                   SplitEvenly(context, value[2], state_heads, "the value's size", "heads")},
                  "the past state");
  if (!context.Has(In(3))) context.Equate(In(0), Out(1));
  // ONNX Runtime also lets several state heads share a query head.
  context.SetShape(0, value.With(2, std::max(query_heads, state_heads) * state[3]));
  context.SetShape(1, state);
  context.SetShape(2, {state[0], value[1], state[1], state[2], state[3]});
}

void AddAttentionRules(RuleRegistry& registry) {
  registry.Add("", {"Attention"}, Attention);
  registry.Add("", {"LinearAttention"}, LinearAttention);
  registry.Add("", {"RotaryEmbedding"}, RotaryEmbedding);
  registry.Add("ai.onnx.preview", {"FlexAttention"}, FlexAttention);
}

}  // namespace bbc::core
