#include "rules/network/convolution.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/network/window.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// The kernel, as the weight and `kernel_shape` give it; nothing if its rank is unknown.
std::optional<Dims> ConvolutionKernel(RuleContext& context, const Shape& image,
                                      const Shape& weight) {
  const Shape& ranked = weight.ranked() ? weight : image;
  if ((image.ranked() && image.rank() != ranked.rank()) || (ranked.ranked() && ranked.rank() < 3)) {
    RuleContext::Fail(checks::kRankMismatch,
                      fmt::format("the input {} and the weight {} must have the same rank, of 3 or "
                                  "more",
                                  image, weight),
                      "give the input a batch axis, a channel axis and one axis for each of the "
                      "kernel's");
  }
  Dims kernel = KernelShape(context);
  if (!ranked.ranked()) return kernel.empty() ? std::nullopt : std::optional(kernel);
  const int rank = ranked.rank() - 2;
  if (!kernel.empty()) WindowAttribute(context, "kernel_shape", rank, 1, 1);
  kernel.resize(rank);
  for (int i = 0; i < rank; ++i) {
    kernel[i] = RequireEqual(context, kernel[i], weight[i + 2], "`kernel_shape` and the weight");
  }
  return kernel;
}

Window ReadConvolutionWindow(RuleContext& context, const Dims& kernel) {
  CheckWindowLists(context, context.op().name == "QLinearConv" ? 3 : 1);
  Window window = ReadWindow(context, kernel);
  const std::string_view mode = context.String("auto_pad", "");
  if (!mode.empty() && mode != "NOTSET" && ListLength(context, "pads") > 0) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`pads` cannot be given when `auto_pad` is {}", mode),
                      "remove one of the two attributes");
  }
  return window;
}

void RequireInputChannels(RuleContext& context, Dim channels, Dim per_group, std::int64_t groups) {
  context.Require(Eq(channels, per_group * groups), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format(
            "the input has {} channels, but the weight takes {}{}", channels, per_group * groups,
            groups == 1 ? "" : fmt::format(" ({} in each of {} groups)", per_group, groups)),
        .help =
            "check the weight and `group`, and that the input has its channels on the axis "
            "that the op expects",
        .sizes = {channels, per_group, per_group * groups}};
  });
}

void Conv(RuleContext& context) {
  context.SetShape(0,
                   BiasedConvolutionShape(context, context.InputShape(0), context.InputShape(1)));
}

void ConvInteger(RuleContext& context) {
  const Shape result = ConvolutionShape(context, context.InputShape(0), context.InputShape(1));
  ExpectElementCount(context, 2, 1, "the input's zero point");
  ExpectOneOrEach(context, 3, result[1], "the weight's zero point");
  context.SetShape(0, result);
}

void QLinearConv(RuleContext& context) {
  context.SetShape(0, QuantizedConvolutionShape(context, context.InputShape(0)));
}

void DeformConv(RuleContext& context) {
  const Shape& weight = context.InputShape(1);
  const Shape result = ConvolutionShape(context, context.InputShape(0), weight);
  const std::int64_t groups = CountAttribute(context, "offset_group", 1);
  SplitEvenly(context, context.InputShape(0)[1], groups, "the input channels", "offset groups");
  Dim taps = groups;
  for (int axis = 2; axis < result.rank(); ++axis) taps = taps * weight[axis];
  ExpectShape(context, 2, result.With(1, taps * (result.rank() - 2)), "the offset");
  ExpectShape(context, 3, {result[1]}, "the bias");
  ExpectShape(context, 4, result.With(1, taps), "the mask");
  context.SetShape(0, result);
}

Dim TransposedSize(RuleContext& context, const Window& window, int axis, Dim size,
                   std::int64_t output_padding) {
  const WindowAxis& along = window.axes[axis];
  const Dim covered = along.Covered(size) + output_padding;
  // SAME padding only ever crops: a kernel shorter than its stride leaves the output short.
  if (window.same_padding) return Min(covered, size * along.stride);
  context.Require(Ge(covered, 1), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the pads crop spatial axis {} of the output to {}", axis, covered),
        .help = "give the model a larger input, or reduce `pads`"};
  });
  return covered;
}

// The spatial sizes in `output_shape`, which may list the batch and the channels too.
std::optional<Ints> StatedOutputSizes(const RuleContext& context, int rank) {
  const std::int64_t length = ListLength(context, "output_shape");
  if (length == 0) return std::nullopt;
  if (length != rank + 2) return WindowAttribute(context, "output_shape", rank, 1, 1);
  Ints sizes = WindowAttribute(context, "output_shape", rank + 2, -kMaxLayerAttribute, 1);
  sizes.erase(sizes.begin(), sizes.begin() + 2);
  for (const std::int64_t size : sizes) CheckAttributeRange("output_shape", size, 1);
  return sizes;
}

void ConvTranspose(RuleContext& context) {
  const Shape& image = context.InputShape(0);
  const Shape& weight = context.InputShape(1);
  const std::int64_t groups = CountAttribute(context, "group", 1);
  const std::optional<Dims> kernel = ConvolutionKernel(context, image, weight);
  if (!kernel) return;
  const Window window = ReadConvolutionWindow(context, *kernel);
  const Ints padding = WindowAttribute(context, "output_padding", window.rank(), 0, 0);
  for (int i = 0; i < window.rank(); ++i) {
    const std::int64_t most = std::max(window.axes[i].stride, window.axes[i].dilation) - 1;
    context.Require(Cond(padding[i] <= most), [&] {
      return Failure{.check = &checks::kInvalidAttribute,
                     .message = fmt::format("`output_padding` holds {}, but must be at most {}",
                                            padding[i], most),
                     .help = "correct `output_padding` where the node is made",
                     .only_when_run = true};
    });
  }
  const std::optional<Ints> stated = StatedOutputSizes(context, window.rank());
  RequireInputChannels(context, image[1], weight[0], 1);
  SplitEvenly(context, weight[0], groups, "the input channels", "groups");
  Dims result = {image[0], weight[1] * groups};
  ExpectShape(context, 2, {result[1]}, "the bias");
  for (int i = 0; i < window.rank(); ++i) {
    result.push_back(stated ? (*stated)[i]
                            : TransposedSize(context, window, i, image[i + 2], padding[i]));
  }
  context.SetShape(0, result);
}

}  // namespace

Shape ConvolutionShape(RuleContext& context, const Shape& image, const Shape& weight) {
  const std::int64_t groups = CountAttribute(context, "group", 1);
  const std::optional<Dims> kernel = ConvolutionKernel(context, image, weight);
  if (!kernel) return {};
  const Window window = ReadConvolutionWindow(context, *kernel);
  RequireInputChannels(context, image[1], weight[1], groups);
  SplitEvenly(context, weight[0], groups, "the output channels", "groups");
  Dims result = {image[0], weight[0]};
  for (int i = 0; i < window.rank(); ++i) {
    result.push_back(CountWindows(context, window, i, image[i + 2]));
  }
  return result;
}

Shape BiasedConvolutionShape(RuleContext& context, const Shape& image, const Shape& weight) {
  Shape result = ConvolutionShape(context, image, weight);
  ExpectShape(context, 2, {result[1]}, "the bias");
  return result;
}

Shape QuantizedConvolutionShape(RuleContext& context, const Shape& image) {
  Shape result = ConvolutionShape(context, image, context.InputShape(3));
  ExpectElementCount(context, 1, 1, "the input's scale");
  ExpectElementCount(context, 2, 1, "the input's zero point");
  RequireRankBetween(context, 4, 0, 1);
  RequireRankBetween(context, 5, 0, 1);
  ExpectOneOrEach(context, 4, result[1], "the weight's scale");
  ExpectOneOrEach(context, 5, result[1], "the weight's zero point");
  ExpectElementCount(context, 6, 1, "the output's scale");
  ExpectElementCount(context, 7, 1, "the output's zero point");
  ExpectElementCount(context, 8, result[1], "the bias");
  return result;
}

void CausalConvWithState(RuleContext& context) {
  Choice(context, "activation", {"none", "silu", "swish"});
  if (context.Int("ndim", 1) != 1) {
    context.GiveUp("a causal convolution over several axes has no agreed layout for its state");
    return;
  }
  const Shape input = ShapeOfRank(context, 0, 3);
  const Shape weight = ExpectShape(context, 1, {input[1], 1, Dim()}, "the weight");
  RequireAtLeast(context, weight[2], 1, "the kernel size");
  ExpectShape(context, 2, {weight[0]}, "the bias");
  const Dim history = (weight[2] - 1) * CountAttribute(context, "dilation", 1);
  const Shape state = ExpectShape(context, 3, {input[0], weight[0], history}, "the past state");
  context.SetShape(0, {state[0], state[1], input[2]});
  context.SetShape(1, state);
}

void AddConvolutionRules(RuleRegistry& registry) {
  registry.Add("", {"Conv"}, Conv);
  registry.Add("", {"ConvInteger"}, ConvInteger);
  registry.Add("", {"QLinearConv"}, QLinearConv);
  registry.Add("", {"DeformConv"}, DeformConv);
  registry.Add("", {"ConvTranspose"}, ConvTranspose);
  registry.Add("", {"CausalConvWithState"}, CausalConvWithState);
}

}  // namespace bbc::core
