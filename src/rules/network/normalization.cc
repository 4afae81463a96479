#include "rules/network/normalization.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "diag/checks/solve.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

Shape BatchStatisticsShape(const RuleContext& context) {
  const Shape& input = context.InputShape(0);
  if (input.rank() == 1) return {1};
  // Opsets 7 and 8 can keep statistics for each position, not only for each channel.
  if (context.opset() < 7 || context.Int("spatial", 1) != 0) return {input[1]};
  return input.ranked() ? Shape(Dims(input.dims().begin() + 1, input.dims().end())) : Shape();
}

void BatchNormalization(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  if (context.opset() >= 14 && context.Int("training_mode", 0) == 0 &&
      (context.Has(Out(1)) || context.Has(Out(2)))) {
    RuleContext::Fail(checks::kWrongArity,
                      "the running statistics are outputs only when `training_mode` is 1",
                      "remove those outputs, or set `training_mode`");
  }
  if (context.Int("training_mode", 0) != 0 && context.output_count() != 3) {
    RuleContext::Fail(checks::kWrongArity,
                      "with `training_mode`, the running mean and variance must be outputs",
                      "add those two outputs, or set `training_mode` to 0");
  }
  Shape statistics = ExpectShape(context, 1, BatchStatisticsShape(context), "the scale");
  statistics = ExpectShape(context, 2, statistics, "the bias");
  statistics = ExpectShape(context, 3, statistics, "the mean");
  statistics = ExpectShape(context, 4, statistics, "the variance");
  KeepShape(context);
  for (int i = 1; i < context.output_count(); ++i) context.SetShape(i, statistics);
}

void InstanceNormalization(RuleContext& context) {
  RequireRankBetween(context, 0, 3);
  const Shape scale = ExpectShape(context, 1, {context.InputShape(0)[1]}, "the scale");
  ExpectShape(context, 2, scale, "the bias");
  KeepShape(context);
}

void GroupNormalization(RuleContext& context) {
  RequireRankBetween(context, 0, 2);
  const std::int64_t groups = CountAttribute(context, "num_groups");
  const Dim channels = context.InputShape(0)[1];
  SplitEvenly(context, channels, groups, "the channels", "groups");
  const Dim scales = context.opset() < 21 ? groups : channels;
  ExpectOneOrEach(context, 1, scales, "the scale");
  ExpectOneOrEach(context, 2, scales, "the bias");
  KeepShape(context);
}

void LpNormalization(RuleContext& context) {
  IntChoice(context, "p", {2, 1});
  const Shape& input = context.InputShape(0);
  if (input.ranked()) NormalizeAxis(context.Int("axis", -1), input.rank());
  KeepShape(context);
}

void MeanVarianceNormalization(RuleContext& context) {
  // ONNX Runtime, which has only the older versions, drops the axes that the input lacks.
  if (const Shape& input = context.InputShape(0); input.ranked() && context.opset() >= 29) {
    if (!context.IntList("axes")) RequireRankBetween(context, 0, 4);
    for (const std::int64_t axis : IntsOrNone(context, "axes")) NormalizeAxis(axis, input.rank());
  }
  KeepShape(context);
}

void LocalResponseNormalization(RuleContext& context) {
  CountAttribute(context, "size");
  RequireRankBetween(context, 0, 2);
  KeepShape(context);
}

}  // namespace

void NormalizeTrailingAxes(RuleContext& context) {
  if (context.Has(Out(1)) || context.Has(Out(2))) {
    const ElementType stash =
        ElementTypeAttribute(context, "stash_type").value_or(ElementType::kF32);
    context.Narrow(Out(1), stash);
    context.Narrow(Out(2), stash);
  }
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return;
  const int axis = NormalizeAxis(context.Int("axis", -1), input.rank());
  RequireAtLeast(context, Product(std::span(input.dims()).subspan(axis)), 1,
                 "the number of elements that are normalised together");
  RequireBroadcastsTo(context, context.InputShape(1), input);
  RequireBroadcastsTo(context, context.InputShape(2), input);
  KeepShape(context);
  Dims statistics = input.dims();
  std::fill(statistics.begin() + axis, statistics.end(), 1);
  context.SetShape(1, statistics);
  context.SetShape(2, statistics);
}

void AddNormalizationRules(RuleRegistry& registry) {
  registry.Add("", {"BatchNormalization"}, BatchNormalization);
  registry.Add("", {"InstanceNormalization"}, InstanceNormalization);
  registry.Add("", {"GroupNormalization"}, GroupNormalization);
  registry.Add("", {"LayerNormalization", "RMSNormalization"}, NormalizeTrailingAxes);
  registry.Add("", {"LpNormalization"}, LpNormalization);
  registry.Add("", {"LRN"}, LocalResponseNormalization);
  registry.Add("", {"MeanVarianceNormalization"}, MeanVarianceNormalization);
}

}  // namespace bbc::core
