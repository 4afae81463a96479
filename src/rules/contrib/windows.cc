#include <string_view>

#include "rules/contrib/families.h"
#include "rules/network/convolution.h"
#include "rules/network/pooling.h"
#include "rules/network/sampling.h"
#include "rules/network/window.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

using ImageShapeRule = Shape (*)(RuleContext& context, const Shape& image);

void SlideWithChannelsLast(RuleContext& context, ImageShapeRule rule) {
  context.SetShape(0, ToChannelsLast(rule(context, ToChannelsFirst(context.InputShape(0)))));
}

Rule WithChannelsLast(ImageShapeRule rule) {
  return [rule](RuleContext& context) { SlideWithChannelsLast(context, rule); };
}

// The attribute `channels_last` says where the channels are.
Rule WithStatedLayout(ImageShapeRule rule) {
  return [rule](RuleContext& context) {
    if (context.Int("channels_last", 0) != 0) {
      SlideWithChannelsLast(context, rule);
    } else {
      context.SetShape(0, rule(context, context.InputShape(0)));
    }
  };
}

Shape FusedConvolutionShape(RuleContext& context, const Shape& image) {
  return BiasedConvolutionShape(context, image, context.InputShape(1));
}

// Here the weight has its channels last too.
Shape NhwcConvolutionShape(RuleContext& context, const Shape& image) {
  return BiasedConvolutionShape(context, image, ToChannelsFirst(context.InputShape(1)));
}

void FusedConv(RuleContext& context) {
  const Shape result = FusedConvolutionShape(context, context.InputShape(0));
  context.SetShape(0, ExpectShape(context, 3, result, "the added operand"));
}

// Channels are padded to a multiple of a block, whose size depends on the processor and divides 16.
void ReorderInput(RuleContext& context) {
  const Shape& image = context.InputShape(0);
  const bool channels_last = context.Int("channels_last", 0) != 0;
  const Shape result = channels_last ? ToChannelsFirst(image) : image;
  const bool whole_blocks = Prove(Eq(Mod(result[1], 16), 0)) == Truth::kYes;
  context.SetShape(0, whole_blocks ? result : result.With(1, Dim()));
}

void ReorderOutput(RuleContext& context) {
  const Shape image = context.InputShape(0).With(1, CountAttribute(context, "channels"));
  context.SetShape(0, context.Int("channels_last", 0) != 0 ? ToChannelsLast(image) : image);
}

void BlockedUpsample(RuleContext& context) {
  Dims result = ShapeOfRank(context, 0, 4).dims();
  const Ints scales = WindowAttribute(context, "scales", 4, 1, 1);
  for (int axis = 0; axis < 4; ++axis) result[axis] = result[axis] * scales[axis];
  context.SetShape(0, result);
}

// ONNX Runtime writes these when it saves a model that is optimised for one processor.
void AddBlockedLayoutRules(RuleRegistry& registry) {
  constexpr std::string_view kDomain = "com.microsoft.nchwc";
  constexpr std::string_view kUnary = "(f32) -> f32";
  registry.Add(kDomain, {"Conv"}, ContribRule("(f32, f32, f32?, f32?) -> f32", FusedConv));
  registry.Add(kDomain, {"AveragePool", "MaxPool"}, ContribRule(kUnary, Pool));
  registry.Add(kDomain, {"GlobalAveragePool", "GlobalMaxPool"}, ContribRule(kUnary, GlobalPool));
  registry.Add(kDomain, {"ReorderInput"}, ContribRule(kUnary, ReorderInput));
  registry.Add(kDomain, {"ReorderOutput"}, ContribRule(kUnary, ReorderOutput));
  registry.Add(kDomain, {"Upsample"}, ContribRule(kUnary, BlockedUpsample));
}

}  // namespace

void AddFusedWindowRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"FusedConv"}, "(T, T, T?, T?) -> T", FusedConv);
  AddMicrosoftOps(registry, {"NhwcConv"}, "(T, T, T?) -> T",
                  WithChannelsLast(NhwcConvolutionShape));
  AddMicrosoftOps(registry, {"NhwcFusedConv"}, "(T, T, T?, T?) -> T",
                  WithChannelsLast(FusedConvolutionShape));
  AddMicrosoftOps(registry, {"QLinearConv"}, "(Q, f32, Q, R, f32, R, f32, S, i32?) -> S",
                  WithStatedLayout(QuantizedConvolutionShape));
  AddMicrosoftOps(registry, {"NhwcMaxPool"}, "(Q) -> Q", WithChannelsLast(PooledShape));
  AddMicrosoftOps(registry, {"MaxpoolWithMask"}, "(f32, i32) -> f32", Pool);
  AddMicrosoftOps(registry, {"QLinearAveragePool"}, "(Q, f32, Q?, f32, Q?) -> Q",
                  WithStatedLayout(PooledShape));
  AddMicrosoftOps(registry, {"QLinearGlobalAveragePool"}, "(Q, f32, Q, f32, Q) -> Q",
                  WithStatedLayout(GloballyPooledShape));
  AddMicrosoftOps(registry, {"GridSample"}, "(T, T) -> T", GridSample);
  AddMicrosoftOps(registry, {"CropAndResize"},
                  "(T[_, c, _, _], T[n, 4], i32[n], i32[2]) -> T[n, c, $3...]");
  AddBlockedLayoutRules(registry);
}

}  // namespace bbc::core
