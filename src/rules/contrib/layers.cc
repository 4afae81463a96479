#include <cstdint>
#include <string_view>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/network/normalization.h"
#include "rules/network/recurrent.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void CheckEpsilon(const RuleContext& context) {
  RequireAttribute(context.Float("epsilon", 0) >= 0, "epsilon", "not be negative");
}

void CheckEmbeddedTokens(RuleContext& context) {
  CheckEpsilon(context);
  ExpectIndices(context, 0, 0, context.InputShape(2)[0], "the token ids");
  if (!context.Has(In(1))) return;
  RequireGiven(context, In(4), "the table of segments", "a segment id");
  ExpectIndices(context, 1, 0, context.InputShape(4)[0], "the segment ids");
}

// Without position ids, token i takes row i of the position table, input 3.
void RequirePositionRows(RuleContext& context) {
  const Shape& tokens = context.InputShape(0);
  const Dim rows = context.InputShape(3)[0];
  RequireUnlessEmpty(context, tokens[0], Le(tokens[1], rows), [&] {
    return Failure{.check = &checks::kIndexOutOfRange,
                   .message = fmt::format("the sequence has {} tokens, but the position table has "
                                          "only {} rows",
                                          tokens[1], rows),
                   .help = "shorten the sequence, or export with a larger position table"};
  });
}

void QuantizedEmbedding(RuleContext& context) {
  CheckEmbeddedTokens(context);
  ExpectSingleValues(context, {8, 9, 11, 12, 13, 14, 16, 17}, "a scale or zero point");
  RequirePositionRows(context);
}

void EmbedLayerNormalization(RuleContext& context) {
  CheckEmbeddedTokens(context);
  if (context.Has(In(8))) {
    RequireRankBetween(context, 8, 2);
    RequireEqual(context, context.InputShape(8)[1], context.InputShape(0)[1],
                 "the numbers of positions and of tokens");
    ExpectIndices(context, 8, 0, context.InputShape(3)[0], "the position ids");
  } else {
    RequirePositionRows(context);
  }
}

// The skip connection may lack the batch axis, or have another size there.
void CheckSkipConnection(RuleContext& context) {
  RequireRankBetween(context, 0, 2, 3);
  CheckEpsilon(context);
  const Shape& input = context.InputShape(0);
  RequireRankBetween(context, 1, 2, input.rank() == 2 ? 2 : 3);
  const Shape& skip = context.InputShape(1);
  ExpectShape(context, 1, skip.With(-2, input[-2]).With(-1, input[-1]), "the skip connection");
}

void GroupNorm(RuleContext& context) {
  const Shape image = ShapeOfRank(context, 0, 4);
  const Dim channels = image[context.Int("channels_last", 1) != 0 ? 3 : 1];
  SplitEvenly(context, channels, CountAttribute(context, "groups"), "the channels", "groups");
  ExpectShape(context, 1, {channels}, "the scale");
  ExpectShape(context, 2, {channels}, "the bias");
}

// Each run of as many features as the scale has is normalised on its own.
void GatedNorm(RuleContext& context) {
  Choice(context, "activation", {"silu", "swish", "sigmoid"});
  const Dim group = context.InputShape(1).ElementCount();
  RequireAtLeast(context, group, 1, "the size of the scale");
  SplitEvenly(context, context.InputShape(0)[-1], group, "the last axis", "features of the scale");
}

// Each row has a gate, or the activations from which a weight projects one.
void GatedAdd(RuleContext& context) {
  const Dim gates = context.Has(In(3)) ? context.InputShape(3)[0] : 1;
  ExpectShape(context, 2, context.InputShape(0).With(-1, gates), "the gate");
}

// The gate and the linear half come as two operands, or as one of twice the width.
void SwiGlu(RuleContext& context) {
  const Shape& gate = context.InputShape(0);
  context.SetShape(0, context.Has(In(1)) ? ExpectShape(context, 1, gate, "the linear half")
                                         : gate.With(-1, SplitEvenly(context, gate[-1], 2,
                                                                     "the last axis", "halves")));
}

void ImageScaler(RuleContext& context) {
  RequireRankBetween(context, 0, 4);
  RequireAttribute(context.FindAttribute("bias") != nullptr, "bias", "be given");
  RequireEqual(context, context.InputShape(0)[1], ListLength(context, "bias"),
               "the channels and the length of `bias`");
  KeepShape(context);
}

// The schemas of these retired ops leave out that their kernels have no defaults.
void ScaleAndShift(RuleContext& context) {
  for (const std::string_view name : {"alpha", "beta"}) {
    RequireAttribute(context.FindAttribute(name) != nullptr, name, "be given");
  }
  KeepShape(context);
}

// A scale and a zero point for each direction, or for each of its gates' outputs.
void QuantizedLstm(RuleContext& context) {
  const std::int64_t hidden = CountAttribute(context, "hidden_size");
  RequireAttribute(context.Float("clip", 1) > 0, "clip", "be positive");
  RecurrentRule({.gates = 4, .transposed_weights = true})(context);
  const Dim directions = context.InputShape(1)[0];
  for (int input = 8; input < 12; ++input) {
    ExpectAnyShapeOf(context, input, {{directions}, {directions, 4 * hidden}},
                     "a weight's scale or zero point");
  }
}

// The cell also reads a context, which it draws from the memory and may project with input 13.
void AttentionLstm(RuleContext& context) {
  const std::int64_t hidden = CountAttribute(context, "hidden_size");
  RequireAttribute(context.Float("clip", 1) > 0, "clip", "be positive");
  for (int input = 8; input < 12; ++input) {
    RequireGiven(context, In(input), "the memory and its three weights", "attention");
  }
  const bool both_ways =
      Choice(context, "direction", {"forward", "reverse", "bidirectional"}) == "bidirectional";
  const Dim directions = both_ways ? 2 : 1;
  const Shape input = ShapeOfRank(context, 0, 3);
  const Dim depth = ExpectShape(context, 11, {input[1], Dim(), Dim()}, "the memory")[2];
  const Dim keys = ExpectShape(context, 9, {directions, depth, Dim()}, "the memory's weight")[2];
  ExpectShape(context, 8, {directions, hidden, keys}, "the query's weight");
  ExpectShape(context, 10, {directions, keys}, "the scores' weight");
  const Dim drawn = context.Has(In(13)) ? context.InputShape(13)[2] : depth;
  ExpectShape(context, 1, {directions, 4 * hidden, input[2] + drawn}, "the input's weight");
  ExpectShape(context, 2, {directions, 4 * hidden, hidden}, "the recurrent weight");
  const Shape state = {directions, input[1], hidden};
  context.SetShape(0, {input[0], directions, input[1], hidden});
  context.SetShape(1, ExpectShape(context, 5, state, "the initial state"));
  context.SetShape(2, ExpectShape(context, 6, state, "the initial cell"));
}

// Each word's characters are embedded, convolved and pooled.
void WordConvEmbedding(RuleContext& context) {
  RequireRankBetween(context, 0, 2);
  RequireRankBetween(context, 1, 4);
  RequireRankBetween(context, 3, 2);
  const Shape& words = context.InputShape(0);
  const Shape& weight = context.InputShape(1);
  RequireAtLeast(context, words[1], weight[2], "the length of a word");
  RequireEqual(context, weight[3], context.InputShape(3)[1],
               "the widths of the weight and of the characters' table");
  for (const auto& [name, axis] :
       {std::pair{"embedding_size", 0}, {"conv_window_size", 2}, {"char_embedding_size", 3}}) {
    const std::int64_t stated = context.Int(name, -1);
    if (stated != -1)
      RequireEqual(context, weight[axis], stated, fmt::format("the weight's size and `{}`", name));
  }
  context.SetShape(0, {words[0], ExpectShape(context, 2, {weight[0]}, "the bias")[0]});
}

void AddActivationRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"Gelu", "QuickGelu", "QOrderedGelu", "BiasSoftmax"}, KeepShape);
  AddMicrosoftOps(registry, {"ScaledSiLU"}, "(T[...], tensor[]?) -> T[...]");
  AddMicrosoftOps(registry, {"SwiGLU"}, SwiGlu);
  AddMicrosoftOps(registry, {"GatedAdd"}, "(T[..., n], T[..., n], T, T[_, 1]?) -> T[..., n]",
                  GatedAdd);
  AddMicrosoftOps(registry, {"BiasGelu"}, "(T[..., n], T[n]) -> T[..., n]");
  AddMicrosoftOps(registry, {"FastGelu"}, "(T[..., n], T[n]?) -> T[..., n]");
  AddMicrosoftOps(registry, {"BiasSplitGelu"}, "(H[b, s, 2*n], H[2*n]) -> H[b, s, n]");
  AddMicrosoftOps(registry, {"BiasAdd"}, "(H[b, s, n], H[n], H[b, s, n]) -> H[b, s, n]");
  AddMicrosoftOps(registry, {"BiasDropout"},
                  "(T[...], T, T[...]?, U?, bool?) -> (T[...], bool[...]?)");
  AddMicrosoftOps(registry, {"BitmaskBiasDropout", "BitmaskDropout"}, KeepShape);
  registry.Add("", {"Affine", "Scale", "ThresholdedRelu"}, KeepShape);
  registry.Add("", {"ParametricSoftplus", "ScaledTanh"}, ScaleAndShift);
  registry.Add("", {"ImageScaler"}, ImageScaler);
}

void AddFusedNormalizationRules(RuleRegistry& registry) {
  registry.Add("", {"SimplifiedLayerNormalization"}, NormalizeTrailingAxes);
  AddMicrosoftOps(registry, {"QOrderedLayerNormalization"}, KeepShape);
  AddMicrosoftOps(registry, {"GatedRMSNorm"}, "(T[..., n], T, T[..., n]) -> T[..., n]", GatedNorm);
  AddMicrosoftOps(registry, {"SkipLayerNormalization"},
                  "(T[..., h], T, T[h], T[h]?, T[h]?) -> (T[..., h], f32[..., 1]?, f32[..., 1]?, "
                  "T[..., h]?)",
                  CheckSkipConnection);
  AddMicrosoftOps(
      registry, {"SkipSimplifiedLayerNormalization"},
      "(T[..., h], T, T[h], T[h]?) -> (T[..., h], f32[..., 1]?, f32[..., 1]?, T[..., h]?)",
      CheckSkipConnection);
  AddMicrosoftOps(registry, {"GroupNorm"}, "(H[...], J, J) -> H[...]", GroupNorm);
  AddMicrosoftOps(registry, {"SkipGroupNorm"}, "(H[...], J, J, H, H[_]?) -> (H[...], H[...]?)",
                  GroupNorm);
  AddMicrosoftOps(registry, {"EmbedLayerNormalization"},
                  "(i32[b, s], i32[b, s]?, H[_, h], H[_, h], H[_, h]?, H[h], H[h], i32[b, s]?, "
                  "i32?) -> (H[b, s, h], i32[b]?, H[b, s, h]?)",
                  EmbedLayerNormalization);
  AddMicrosoftOps(
      registry, {"QEmbedLayerNormalization"},
      "(i32[b, s], i32[b, s]?, Q[_, h], Q[_, h], Q[_, h]?, Q[h], Q[h], i32[b, s]?, f32, f32, "
      "f32?, f32, f32, Q, Q, Q?, Q, Q) -> (f32[b, s, h], i32[b])",
      QuantizedEmbedding);
}

}  // namespace

void AddFusedLayerRules(RuleRegistry& registry) {
  AddActivationRules(registry);
  AddFusedNormalizationRules(registry);
  AddMicrosoftOps(registry, {"DynamicQuantizeLSTM"}, QuantizedLstm);
  AddMicrosoftOps(registry, {"AttnLSTM"}, AttentionLstm);
  AddMicrosoftOps(registry, {"WordConvEmbedding"}, WordConvEmbedding);
}

}  // namespace bbc::core
