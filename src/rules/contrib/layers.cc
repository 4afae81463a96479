#include <cstdint>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/families.h"
#include "rules/network/convolution.h"
#include "rules/network/normalization.h"
#include "rules/network/recurrent.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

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

void EmbedLayerNormalization(RuleContext& context) {
  if (context.Has(In(8))) {
    ExpectIndices(context, 8, 0, context.InputShape(3)[0], "the position ids");
  } else {
    RequirePositionRows(context);
  }
}

// The skip connection may lack the batch axis, or have another size there.
void CheckSkipConnection(RuleContext& context) {
  RequireRankBetween(context, 0, 2, 3);
  RequireRankBetween(context, 1, 2, 3);
  const Shape& input = context.InputShape(0);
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

// The router gives each token a weight for each expert.
void CheckExperts(RuleContext& context, std::int64_t weights_per_element) {
  RequireRankBetween(context, 0, 2, 3);
  const Shape& input = context.InputShape(0);
  const Shape& weight = context.InputShape(2);
  // Older models have each expert's matrix transposed.
  context.Require(
      Or(Eq(weight[2] * weights_per_element, input[-1]), Eq(weight[1], input[-1])), [&] {
        return Failure{
            .check = &checks::kShapeMismatch,
            .message = fmt::format("the input has {} features, but the experts take {}", input[-1],
                                   weight[2] * weights_per_element),
            .help = "check that the experts come from the same configuration of the model"};
      });
  const Dim tokens = input.With(-1, 1).ElementCount();
  const Shape router = ExpectShape(context, 1, {tokens, Dim()}, "the router's output");
  RequireAtLeast(context, router[1], CountAttribute(context, "k", 1), "the number of experts");
}

void AddActivationRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"Gelu", "QuickGelu"}, "(T[...]) -> T[...]");
  AddMicrosoftOps(registry, {"BiasGelu"}, "(T[..., n], T[n]) -> T[..., n]");
  AddMicrosoftOps(registry, {"FastGelu"}, "(T[..., n], T[n]?) -> T[..., n]");
  AddMicrosoftOps(registry, {"BiasSplitGelu"}, "(H[b, s, 2*n], H[2*n]) -> H[b, s, n]");
  AddMicrosoftOps(registry, {"BiasAdd"}, "(H[b, s, n], H[n], H[b, s, n]) -> H[b, s, n]");
  AddMicrosoftOps(registry, {"BiasSoftmax"}, "(T[...], T) -> T[...]");
  AddMicrosoftOps(registry, {"BiasDropout"},
                  "(T[...], T, T[...]?, U?, bool?) -> (T[...], bool[...]?)");
  // ThresholdedRelu is here because it has no schema to give its types before opset 10.
  registry.Add(
      "", {"Affine", "ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh", "ThresholdedRelu"},
      ContribRule("(T[...]) -> T[...]"));
}

void AddFusedNormalizationRules(RuleRegistry& registry) {
  registry.Add("", {"SimplifiedLayerNormalization"},
               ContribRule("(T, U) -> (U, A?)", NormalizeTrailingAxes));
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
                  "i32[_, s]?) -> (H[b, s, h], i32[b]?, H[b, s, h]?)",
                  EmbedLayerNormalization);
  AddMicrosoftOps(
      registry, {"QEmbedLayerNormalization"},
      "(i32[b, s], i32[b, s]?, Q[_, h], Q[_, h], Q[_, h]?, Q[h], Q[h], i32[b, s]?, f32, f32, "
      "f32?, f32, f32, Q, Q, Q?, Q, Q) -> (f32[b, s, h], i32[b])",
      RequirePositionRows);
}

}  // namespace

void AddFusedLayerRules(RuleRegistry& registry) {
  AddActivationRules(registry);
  AddFusedNormalizationRules(registry);
  AddMicrosoftOps(
      registry, {"MoE"},
      "(H[..., h], H[_, e], H[e, _, _], H?, H[e, _, _], H?, H[e, _, _]?, H?) -> H[..., h]",
      [](RuleContext& context) { CheckExperts(context, 1); });
  AddMicrosoftOps(
      registry, {"QMoE"},
      "(H[..., h], H[_, e], u8[e, _, _], J, H?, u8[e, _, _], J, H?, u8[e, _, _]?, J?, H?, "
      "u8?, u8?, u8?, H?) -> H[..., h]",
      [](RuleContext& context) {
        CheckExperts(context, 8 / CountAttribute(context, "expert_weight_bits", 4));
      });
  AddMicrosoftOps(registry, {"DynamicQuantizeLSTM"},
                  "(f32, Q, Q, f32?, i32?, f32?, f32?, f32?, f32, Q, f32, Q) -> (f32?, f32?, f32?)",
                  RecurrentRule({.gates = 4, .transposed_weights = true}));
  AddMicrosoftOps(registry, {"CausalConvWithState"}, "(H, H, H?, H?) -> (H, H)",
                  CausalConvWithState);
}

}  // namespace bbc::core
