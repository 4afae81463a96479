// Mixtures of experts, and their routers.

#include <cstdint>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// Where an op has the operands of one of an expert's two layers.
struct ExpertLayer {
  int weight = 0;
  int bias = 0;
  std::int64_t bits = 8;  // Of a weight, if an element holds several; else 8.
};

// The router, input 1, gives each token a weight for each expert.
Shape CheckRouting(RuleContext& context) {
  RequireRankBetween(context, 0, 2, 3);
  const Dim tokens = context.InputShape(0).With(-1, 1).ElementCount();
  const Shape router = ExpectShape(context, 1, {tokens, Dim()}, "the router's output");
  RequireAtLeast(context, router[1], CountAttribute(context, "k", 1), "the number of experts");
  KeepShape(context);
  return router;
}

// How many outputs of the first layer make one input of the second. Providers differ on whether a
// gate is fused where the node does not say so.
Dim GateFusion(const RuleContext& context) {
  const std::string_view activation = Choice(
      context, "activation_type", {"relu", "gelu", "silu", "swiglu", "identity", "relu2", "geglu"});
  if (!activation.ends_with("glu")) return 1;
  return IntChoice(context, "swiglu_fusion", {0, 1, 2}) == 0 ? Dim() : 2;
}

// Checks the weights and biases, and gives the outputs of the first layer, where they are fixed.
Dim CheckExpertLayers(RuleContext& context, Dim experts, ExpertLayer first, ExpertLayer second) {
  const Dim hidden = context.InputShape(0)[-1];
  const Shape up = ExpectShape(context, first.weight, {experts, Dim(), Dim()}, "the first weight");
  const Shape down =
      ExpectShape(context, second.weight, {experts, Dim(), Dim()}, "the second weight");
  // Older models have each expert's matrices transposed.
  const Cond by_rows = And(Eq(up[2] * 8, hidden * first.bits), Eq(down[1], hidden));
  const Cond by_columns = And(Eq(up[1], hidden), Eq(down[2] * 8, hidden * second.bits));
  context.Require(Or(by_rows, by_columns), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("the input has {} features, but the experts take {} and "
                                          "give {}",
                                          hidden, FloorDiv(up[2] * 8, first.bits), down[1]),
                   .help = "check that the experts come from the same configuration of the model"};
  });
  ExpectShape(context, second.bias, {experts, hidden}, "the second bias");
  const Dim fusion = GateFusion(context);
  const Dim features = Simplify(hidden);
  if (!up.Static() || !down.Static() || !features.constant()) return {};
  const Dim outputs = FloorDiv(up[1] * up[2] * 8, features * first.bits);
  RequireEqual(context, outputs, fusion * FloorDiv(down[1] * down[2] * 8, features * second.bits),
               "the first layer's outputs and those that the second needs");
  ExpectShape(context, first.bias, {experts, outputs}, "the first bias");
  return outputs;
}

void MixtureOfExperts(RuleContext& context) {
  CheckExpertLayers(context, CheckRouting(context)[1], {.weight = 2, .bias = 3},
                    {.weight = 4, .bias = 5});
}

std::int64_t ExpertBits(const RuleContext& context, std::string_view name) {
  const std::int64_t common = IntChoice(context, "expert_weight_bits", {4, 2, 3, 8});
  return context.Int(name) ? IntChoice(context, name, {4, 2, 3, 8}) : common;
}

// A scale for each output or for each of its blocks, and zero points that are packed alike.
void CheckExpertScales(RuleContext& context, int scales, int zero_points, Dim experts, Dim outputs,
                       std::int64_t bits) {
  RequireGiven(context, In(scales), "their scales", "a weight of integers");
  ExpectAnyShapeOf(context, scales, {{experts, outputs}, {experts, outputs, Dim()}}, "the scales");
  const Dim blocks = context.InputShape(scales)[2];
  ExpectAnyShapeOf(
      context, zero_points,
      {{experts, CeilDiv(outputs * bits, 8)}, {experts, outputs, CeilDiv(blocks * bits, 8)}},
      "the zero points");
}

void QuantizedMixtureOfExperts(RuleContext& context) {
  const Shape router = CheckRouting(context);
  ExpectShape(context, 14, router, "the weights of the experts' results");
  const ExpertLayer first{
      .weight = 2, .bias = 4, .bits = ExpertBits(context, "fc1_expert_weight_bits")};
  const ExpertLayer second{
      .weight = 5, .bias = 7, .bits = ExpertBits(context, "fc2_expert_weight_bits")};
  ExpertBits(context, "fc3_expert_weight_bits");
  const bool prepacked = IntChoice(context, "weights_prepacked", {-1, 0, 1}) == 1;
  // The layout of other weights is the provider's own.
  if (prepacked || context.String("quant_type", "int") != "int") return;
  if (context.Int("block_size", 0) != 0) {
    const Dim blocks = CeilDiv(context.InputShape(0)[-1], QuantizationBlock(context));
    RequireEqual(context, context.InputShape(3)[2], blocks,
                 "the first scales and the blocks of a row");
  }
  const Dim outputs = CheckExpertLayers(context, router[1], first, second);
  CheckExpertScales(context, 3, 11, router[1], outputs, first.bits);
  CheckExpertScales(context, 6, 12, router[1], context.InputShape(0)[-1], second.bits);
}

// With a projection, input 0 holds activations. It gives chosen scores, or all scores and weights.
void GroupRouter(RuleContext& context) {
  const bool projects = context.Has(In(2));
  RequireRankBetween(context, 0, 2, projects ? 2 : kMaxRank);
  const Shape& input = context.InputShape(0);
  const Dim scored =
      projects ? ExpectShape(context, 2, {Dim(), input[-1]}, "the projection")[0] : input[-1];
  ExpectElementCount(context, 1, scored, "the experts' bias");
  const std::int64_t groups = CountAttribute(context, "n_group", 1);
  IntBetween(context, "topk_group", 1, 1, groups);
  CountAttribute(context, "group_topk", 1);
  SplitEvenly(context, scored, groups, "the experts", "groups");
  RequireAtLeast(context, scored, CountAttribute(context, "top_k"), "the number of experts");
  RequireGivenTogether(context, Out(1), Out(2), "the scores and the weights");
  if (context.Has(Out(1))) {
    RequireOmitted(context, Out(0), "the chosen scores", "the full scores");
    RequireAttribute(groups == 1, "n_group", "be 1 for the full scores");
  }
  for (int output = 0; output < 3; ++output) {
    context.SetShape(output, {input.With(-1, 1).ElementCount(), scored});
  }
}

}  // namespace

void AddExpertRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"MoE"}, MixtureOfExperts);
  AddMicrosoftOps(registry, {"QMoE"}, QuantizedMixtureOfExperts);
  AddMicrosoftOps(registry, {"MoEPacked"}, KeepShape);
  AddMicrosoftOps(registry, {"MoEGroupRouter"}, GroupRouter);
}

}  // namespace bbc::core
