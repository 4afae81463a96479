#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "rules/contrib/conventions.h"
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

// Those from Elu on are WebGPU's alone.
void CheckFusedActivation(const RuleContext& context) {
  const std::string_view activation =
      Choice(context, "activation",
             {"Relu", "Clip", "HardSigmoid", "HardSwish", "LeakyRelu", "Sigmoid", "Tanh", "Elu",
              "Erf", "FastGelu", "Gelu", "GeluTanh", "QuickGelu", "Softplus", "ThresholdedRelu"});
  const std::int64_t parameters = ListLength(context, "activation_params");
  RequireAttribute(activation != "LeakyRelu" || parameters == 1, "activation_params",
                   "hold the slope");
  RequireAttribute((activation != "Clip" && activation != "HardSigmoid") || parameters == 2,
                   "activation_params", "hold two values");
}

Shape FusedConvolutionShape(RuleContext& context, const Shape& image) {
  CheckFusedActivation(context);
  RequireRankBetween(context, 2, 1, 1);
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

Shape QuantizedAverageShape(RuleContext& context, const Shape& image) {
  ExpectScalarQuantization(context, 1);
  ExpectScalarQuantization(context, 3);
  return PooledShape(context, image);
}

Shape QuantizedGlobalAverageShape(RuleContext& context, const Shape& image) {
  ExpectSingleValues(context, {1, 2, 3, 4}, "a scale or zero point");
  return GloballyPooledShape(context, image);
}

// The mask may have fewer rows and channels, and is then repeated.
void MaskedMaxPool(RuleContext& context) {
  ExpectShape(context, 1, context.InputShape(0).With(0, Dim()).With(1, Dim()), "the mask");
  Pool(context);
}

// Input 2 holds the pads before each spatial axis, then those after.
void ConvTransposeWithPads(RuleContext& context) {
  RequireGiven(context, In(2), "the pads", "ONNX Runtime");
  RequireRankBetween(context, 0, 3);
  const Shape& image = context.InputShape(0);
  if (!image.ranked()) return;
  const int axes = image.rank() - 2;
  const Shape weight =
      ExpectShape(context, 1, Shape::OfRank(image.rank()).With(0, image[1]), "the weight");
  const std::int64_t groups = CountAttribute(context, "group", 1);
  SplitEvenly(context, image[1], groups, "the input channels", "groups");
  ExpectShape(context, 3, {weight[1] * groups}, "the bias");
  const Dims kernel(weight.dims().begin() + 2, weight.dims().end());
  if (const Dims stated = KernelShape(context); !stated.empty()) {
    RequireSameShape(context, stated, kernel, "`kernel_shape` and the weight's kernel");
  }
  const Window window = ReadWindow(context, kernel);
  const Ints extra = WindowAttribute(context, "output_padding", axes, 0, 0);
  ExpectShape(context, 2, {Dim(axes) * 2}, "the pads");
  const bool explicit_pads = context.String("auto_pad", "NOTSET") == "NOTSET";
  Dims pads = explicit_pads ? InputDims(context, 2).value_or(Dims()) : Dims();
  pads.resize(kernel.size() * 2);
  Dims result = {image[0], weight[1] * groups};
  for (int i = 0; i < axes; ++i) {
    result.push_back(window.axes[i].Covered(image[i + 2]) + extra[i] - pads[i] - pads[axes + i]);
    RequireAtLeast(context, result.back(), 1, "the size of the result");
  }
  context.SetShape(0, result);
}

void PlanarGridSample(RuleContext& context) {
  Choice(context, "mode", {"bilinear", "nearest", "bicubic"});
  ShapeOfRank(context, 0, 4);
  context.Equate(In(0), Out(0));
  GridSample(context);
}

void CropAndResize(RuleContext& context) {
  const std::string mode = absl::AsciiStrToLower(context.String("mode", "bilinear"));
  RequireAttribute(mode == "bilinear" || mode == "nearest", "mode", "be bilinear or nearest");
  ExpectIndices(context, 2, 0, context.InputShape(0)[0], "the batch indices");
}

// Channels are padded to a multiple of a block, whose size depends on the processor and divides 16.
void ReorderInput(RuleContext& context) {
  const Shape& image = context.InputShape(0);
  const bool channels_last = context.Int("channels_last", 0) != 0;
  const Shape result = channels_last ? ToChannelsFirst(image) : image;
  SplitEvenly(context, result[1], 4, "the channels", "lanes");
  const bool whole_blocks = Prove(Eq(Mod(result[1], 16), 0)) == Truth::kYes;
  context.SetShape(0, whole_blocks ? result : result.With(1, Dim()));
}

void ReorderOutput(RuleContext& context) {
  const Shape image = context.InputShape(0).With(1, CountAttribute(context, "channels"));
  RequireAtLeast(context, context.InputShape(0)[1], image[1], "the blocked channels");
  context.SetShape(0, context.Int("channels_last", 0) != 0 ? ToChannelsLast(image) : image);
}

void BlockedUpsample(RuleContext& context) {
  Choice(context, "mode", {"nearest", "linear"});
  Choice(context, "coordinate_transformation_mode", {"asymmetric", "align_corners", "half_pixel"});
  RequireAttribute(ListLength(context, "scales") == 4, "scales", "hold four factors");
  Dims result = ShapeOfRank(context, 0, 4).dims();
  const Ints scales = WindowAttribute(context, "scales", 4, 1, 1);
  RequireAttribute(scales[0] == 1 && scales[1] == 1, "scales",
                   "be 1 for the batch and the channels");
  for (int axis = 0; axis < 4; ++axis) result[axis] = result[axis] * scales[axis];
  context.SetShape(0, result);
}

// ONNX Runtime writes these when it saves a model that is optimised for one processor.
void AddBlockedLayoutRules(RuleRegistry& registry) {
  constexpr std::string_view kDomain = "com.microsoft.nchwc";
  registry.Add(kDomain, {"Conv"}, FusedConv);
  registry.Add(kDomain, {"AveragePool", "MaxPool"}, Pool);
  registry.Add(kDomain, {"GlobalAveragePool", "GlobalMaxPool"}, GlobalPool);
  registry.Add(kDomain, {"ReorderInput"}, ReorderInput);
  registry.Add(kDomain, {"ReorderOutput"}, ReorderOutput);
  registry.Add(kDomain, {"Upsample"}, BlockedUpsample);
}

// And these for a provider that wants channels last. Weights keep their layout. The catalogue
// has no schemas of this domain.
void AddChannelsLastRules(RuleRegistry& registry) {
  constexpr std::string_view kDomain = "com.ms.internal.nhwc";
  registry.Add(kDomain, {"Conv"},
               ContribRule("(T, T, T?) -> T", WithChannelsLast(FusedConvolutionShape)));
  registry.Add(kDomain, {"QLinearConv"},
               ContribRule("(Q, f32, Q, R, f32, R, f32, S, i32?) -> S",
                           WithChannelsLast(QuantizedConvolutionShape)));
  registry.Add(kDomain, {"AveragePool", "MaxPool"},
               ContribRule("(T) -> (T, i64?)", WithChannelsLast(PooledShape)));
  registry.Add(kDomain, {"GlobalAveragePool", "GlobalMaxPool"},
               ContribRule("(T) -> T", WithChannelsLast(GloballyPooledShape)));
  registry.Add(kDomain, {"BatchNormalization", "InstanceNormalization", "LRN"},
               ContribRule("(T[...], tensor*) -> (T[...], tensor*)"));
}

}  // namespace

void AddFusedWindowRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"FusedConv"}, FusedConv);
  AddMicrosoftOps(registry, {"NhwcConv"}, WithChannelsLast(NhwcConvolutionShape));
  AddMicrosoftOps(registry, {"NhwcFusedConv"}, WithChannelsLast(FusedConvolutionShape));
  AddMicrosoftOps(registry, {"QLinearConv"}, WithStatedLayout(QuantizedConvolutionShape));
  AddMicrosoftOps(registry, {"NhwcMaxPool"}, WithChannelsLast(PooledShape));
  AddMicrosoftOps(registry, {"MaxpoolWithMask"}, MaskedMaxPool);
  AddMicrosoftOps(registry, {"QLinearAveragePool"}, WithStatedLayout(QuantizedAverageShape));
  AddMicrosoftOps(registry, {"QLinearGlobalAveragePool"},
                  WithStatedLayout(QuantizedGlobalAverageShape));
  AddMicrosoftOps(registry, {"GridSample"}, PlanarGridSample);
  AddMicrosoftOps(registry, {"ConvTransposeWithDynamicPads"}, ConvTransposeWithPads);
  AddMicrosoftOps(registry, {"CropAndResize"},
                  "(T[_, c, _, _], T[n, 4], i32[n], i32[2]) -> T[n, c, $3...]", CropAndResize);
  AddBlockedLayoutRules(registry);
  AddChannelsLastRules(registry);
}

}  // namespace bbc::core
