// Resize and Upsample.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/families.h"
#include "rules/tensor/floats.h"
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

void CheckScale(const RuleContext& context, double scale) {
  const bool only_enlarges = context.op().name == "Upsample";
  if (only_enlarges ? scale >= 1 : scale > 0) return;
  RuleContext::Fail(checks::kInvalidOperand,
                    fmt::format("a scale is {}, but must be {}", static_cast<float>(scale),
                                only_enlarges ? "at least 1" : "above 0"),
                    only_enlarges ? "use Resize to shrink" : "use 1 to leave an axis as it is");
}

// ONNX Runtime multiplies in float32, and truncates.
Dim ScaledSize(RuleContext& context, Dim size, const Element& scale, int scales_input) {
  if (const auto* constant = std::get_if<double>(&scale)) {
    CheckScale(context, *constant);
    if (*constant == 1) return size;
  }
  if (!IsKnown(scale)) return UnreadSize(context, scales_input, "resized");
  const Dim scaled = TruncatedProduct(context, size, scale);
  if (scaled.known()) return scaled;
  const auto* factor = std::get_if<double>(&scale);
  if (StageOf(size) == DimStage::kData) {
    return factor != nullptr ? BoundedProduct(context, size, *factor)
                             : context.DataDependent("resized", 0, Dim());
  }
  context.GiveUp("float32 rounding of a scaled size has no exact formula");
  return {};
}

// `scales` may list nothing, where they are not known.
void SetScaled(RuleContext& context, const Contents& scales, Dim scale_count, int scales_input) {
  Dims dims = context.InputShape(0).dims();
  const Ints axes = AxesOrAll(context, static_cast<int>(dims.size()));
  if (const std::optional<std::int64_t> count = scale_count.constant()) {
    RequireLength("scales", *count, axes.size(),
                  "give one scale for each axis, with 1 for the batch and the channels");
  }
  for (int i = 0; i < std::ssize(axes); ++i) {
    dims[axes[i]] = ScaledSize(context, dims[axes[i]], ElementAt(scales, i), scales_input);
  }
  context.SetShape(0, std::move(dims));
}

void ScaleByInput(RuleContext& context, int input) {
  if (!context.InputShape(0).ranked()) return KeepShape(context);
  SetScaled(context, context.InputContents(input), context.InputShape(input).ElementCount(), input);
}

// The sizes that one scale for all axes gives, if `sizes` is a limit from above or from below.
Shape KeepingAspect(RuleContext& context, const Shape& current, const Shape& sizes, bool within) {
  const std::optional<Ints> from = current.Static();
  const std::optional<Ints> to = sizes.Static();
  if (!from || !to || from->empty() || std::ranges::count(*from, 0) > 0) {
    context.GiveUp("float32 rounding of a kept aspect ratio has no exact formula");
    return {};
  }
  std::vector<float> scales;
  scales.reserve(from->size());
  for (std::size_t i = 0; i < from->size(); ++i) {
    scales.push_back(static_cast<float>((*to)[i]) / static_cast<float>((*from)[i]));
  }
  const float scale = within ? std::ranges::min(scales) : std::ranges::max(scales);
  Dims dims;
  for (const std::int64_t size : *from) {
    dims.push_back(Truncated(context, double{std::round(scale * static_cast<float>(size))}));
  }
  return dims;
}

void RequireEmptyAlike(RuleContext& context, Dim from, Dim to) {
  const auto explain = [&] {
    return Failure{&checks::kInvalidOperand,
                   fmt::format("an axis of size {} cannot be resized to {}", from, to),
                   "an axis can be neither emptied nor filled: correct `sizes`"};
  };
  if (!ZeroImpliesZero(to, from)) context.Require(Or(Ge(to, 1), Eq(from, 0)), explain);
  if (!ZeroImpliesZero(from, to)) context.Require(Or(Ge(from, 1), Eq(to, 0)), explain);
}

void ResizeToSizes(RuleContext& context) {
  const std::string_view policy = context.String("keep_aspect_ratio_policy", "stretch");
  const Shape& input = context.InputShape(0);
  Shape sizes = ShapeOperand(context, 3, "resized");
  if (!input.ranked()) {
    return context.SetShape(0, policy == "stretch" && !context.IntList("axes") ? sizes : Shape());
  }
  const Ints axes = AxesOrAll(context, input.rank());
  if (sizes.ranked()) {
    RequireLength("sizes", sizes.rank(), axes.size(),
                  "give one size for each axis, the batch and the channels included");
  }
  if (policy != "stretch") {
    Dims current;
    for (const std::int64_t axis : axes) current.push_back(input[axis]);
    sizes = KeepingAspect(context, current, sizes, policy == "not_larger");
  }
  Dims dims = input.dims();
  for (int i = 0; i < std::ssize(axes); ++i) {
    if (policy == "stretch") RequireEmptyAlike(context, input[axes[i]], sizes[i]);
    dims[axes[i]] = sizes[i];
  }
  context.SetShape(0, std::move(dims));
}

void CheckSampling(RuleContext& context) {
  const bool nearest = Choice(context, "mode", {"nearest", "linear", "cubic"}) == "nearest";
  if (nearest && !context.String("nearest_mode", "").empty()) {
    Choice(context, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  }
  Choice(context, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  const std::string_view coordinates =
      Choice(context, "coordinate_transformation_mode",
             {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
              "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  const Shape& input = context.InputShape(0);
  if (coordinates == "tf_crop_and_resize" && input.ranked() && !context.IntList("axes")) {
    ExpectElementCount(context, 1, Dim(input.rank()) * 2, "`roi`");
  }
}

void ResizeRule(RuleContext& context) {
  CheckSampling(context);
  if (context.opset() < 11) return ScaleByInput(context, 1);
  // An empty tensor stands for an input that is left out.
  const auto given = [&](int input) {
    return context.Has(In(input)) ? Prove(Not(IsEmpty(context.InputShape(input)))) : Truth::kNo;
  };
  const Truth scales = given(2);
  const Truth sizes = given(3);
  if (scales == sizes && scales != Truth::kUnknown) {
    RuleContext::Fail(checks::kInvalidOperand,
                      scales == Truth::kYes ? "both `scales` and `sizes` are given"
                                            : "neither `scales` nor `sizes` is given",
                      "give exactly one of them");
  }
  if (scales == Truth::kYes || sizes == Truth::kNo) return ScaleByInput(context, 2);
  ResizeToSizes(context);
}

void UpsampleRule(RuleContext& context) {
  if (context.opset() >= 7) Choice(context, "mode", {"nearest", "linear", "cubic"});
  if (context.opset() >= 9) return ScaleByInput(context, 1);
  if (!context.InputShape(0).ranked()) return KeepShape(context);
  std::vector<Element> scales;
  if (const auto listed = context.FloatList("scales")) {
    for (const float scale : *listed) scales.emplace_back(double{scale});
  } else {
    scales = {1.0, 1.0, double{context.Float("height_scale", 1)},
              double{context.Float("width_scale", 1)}};
  }
  const Dim count = std::ssize(scales);
  SetScaled(context, Listed(std::move(scales)), count, 1);
}

}  // namespace

void AddResizeRules(RuleRegistry& registry) {
  registry.Add("", {"Resize"}, ResizeRule);
  registry.Add("", {"Upsample"}, UpsampleRule);
}

}  // namespace bbc::core::tensor_rules
