// Pad and CenterCropPad.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/extremes.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

// Every mode but `constant` copies from what is left of the axis after cropping.
void RequireElementsToCopy(RuleContext& context, std::string_view mode, int axis, Dim before,
                           Dim after) {
  const Shape& input = context.InputShape(0);
  const Dim widest = Max(before, after);
  const Dim left = input[axis] + Min(before, 0) + Min(after, 0);
  const Dim needed = mode == "reflect" ? widest + 1 : 1;
  const Cond stays_empty = And(Eq(before + after, 0), Eq(input[axis], 0));
  const Cond unused = Or(Or(Le(widest, 0), IsEmpty(input.With(axis, 1))), stays_empty);
  context.Require(Or(Ge(left, needed), unused), [&] {
    return Failure{&checks::kInvalidOperand,
                   fmt::format("`{}` padding by {} needs a size of at least {}, but axis {} has {}",
                               mode, widest, needed, axis, left),
                   "pad by less, or in mode `constant`"};
  });
}

Dim PaddedSize(RuleContext& context, std::string_view mode, int axis, Dim before, Dim after) {
  if (!before.known() || !after.known()) return UnreadSize(context, 1, "padded");
  const Dim size = context.InputShape(0)[axis];
  if (before == 0 && after == 0) return size;
  const Dim padded = size + before + after;
  context.Require(Ge(padded, 0), [&] {
    return Failure{&checks::kInvalidOperand,
                   fmt::format("pads of {} and {} remove more than the {} that axis {} has", before,
                               after, size, axis),
                   "negative pads crop: crop by less"};
  });
  if (mode != "constant") RequireElementsToCopy(context, mode, axis, before, after);
  return padded;
}

// Of a small integer tensor that gains `fronts` elements at the start of each axis.
Contents PaddedContents(const RuleContext& context, const Shape& fronts, const Shape& result) {
  if (!MayBeKnown(context, 0) || !IsInteger(context.ElementTypeOf(In(0)))) return {};
  const std::optional<View> source = View::Of(context.InputShape(0));
  const std::optional<View> target = View::Of(result);
  const std::optional<Ints> shifts = fronts.Static();
  const std::optional<std::int64_t> count = EvaluatedCount(result);
  if (!source || !target || !shifts || !count) return {};
  const Element fill = context.Has(In(2)) ? InputScalar(context, 2) : Dim(0);
  std::vector<Element> elements;
  for (std::int64_t i = 0; i < *count; ++i) {
    std::int64_t position = 0;
    bool inside = true;
    for (int axis = 0; inside && axis < result.rank(); ++axis) {
      const std::int64_t place = i / target->strides[axis] % target->sizes[axis];
      const std::int64_t shift = (*shifts)[axis];
      inside = shift <= place && shift > place - source->sizes[axis];
      if (inside) position += (place - shift) * source->strides[axis];
    }
    elements.push_back(inside ? ElementAt(KnownContents(context, 0), position) : fill);
  }
  return Listed(std::move(elements));
}

Contents PaddedExtremes(const RuleContext& context, const Dims& pads, const Shape& result) {
  if (!MayBeKnown(context, 0) || !IsInteger(context.ElementTypeOf(In(0)))) return {};
  if (!std::ranges::all_of(pads, [](Dim pad) { return Proven(Ge(pad, 0)); })) return {};
  const Dim fill = context.Has(In(2)) ? InputScalar(context, 2) : 0;
  const Part padding = {.extremes = {.least = fill, .greatest = fill},
                        .empty = Eq(result.ElementCount(), context.InputShape(0).ElementCount())};
  return Spanning(United(PartOf(context, 0), padding).extremes);
}

void CheckPadOperands(RuleContext& context) {
  // ONNX Runtime's kernel also takes the pads as one row.
  RequireRankBetween(context, 1, 1, 2);
  RequireLiteralRank(context, 1, 1);
  if (context.InputShape(1).rank() == 2) ExpectShape(context, 1, {1, Dim()}, "`pads`");
  ExpectScalar(context, 2, "`constant_value`");
  RequireRankBetween(context, 3, 1, 1);
}

void PadRule(RuleContext& context) {
  const std::string_view mode = Choice(context, "mode", {"constant", "reflect", "edge", "wrap"});
  CheckPadOperands(context);
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return KeepShape(context);
  const std::optional<Ints> written =
      context.Has(In(3)) ? InputInts(context, 3) : LeadingAxes(input.rank());
  if (!written) {
    context.GiveUp("the axes are not known");
    return context.SetShape(0, Shape::OfRank(input.rank()));
  }
  const Ints axes = DistinctAxes(*written, input.rank());
  const Dims pads = ReadList(context, context.opset() == 1 ? "paddings" : "pads", 1, 11)
                        .items.value_or(Dims(2 * axes.size()));
  RequireLength("pads", pads.size(), 2 * axes.size(),
                "give the start of each padded axis, and then the end of each");
  Dims dims = input.dims();
  Dims fronts(input.rank(), 0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = static_cast<int>(axes[i]);
    dims[axis] = PaddedSize(context, mode, axis, pads[i], pads[axes.size() + i]);
    fronts[axis] = pads[i];
  }
  const Shape result = std::move(dims);
  if (mode != "constant") return context.SetShape(0, result);
  Contents contents = PaddedContents(context, fronts, result);
  if (contents.elements.empty()) contents = PaddedExtremes(context, pads, result);
  SetTensor(context, 0, result, std::move(contents));
}

void CenterCropPadRule(RuleContext& context) {
  RequireRankBetween(context, 1, 0, 1);
  const Shape& input = context.InputShape(0);
  const auto may_be_negative = [&](Dim size) {
    return StageOf(size) <= DimStage::kInput && !context.Assume(Ge(size, 0));
  };
  if (std::ranges::any_of(InputDims(context, 1).value_or(Dims()), may_be_negative)) {
    return context.Dispute("a negative size has no defined result, although ONNX Runtime runs it");
  }
  const Shape sizes = ShapeOperand(context, 1, "cropped");
  if (!input.ranked()) return context.SetShape(0, context.IntList("axes") ? Shape() : sizes);
  const Ints axes = AxesOrAll(context, input.rank());
  if (sizes.ranked()) RequireLength("shape", sizes.rank(), axes.size(), "give one size an axis");
  Dims dims = input.dims();
  for (int i = 0; i < std::ssize(axes); ++i) dims[axes[i]] = sizes[i];
  context.SetShape(0, std::move(dims));
}

}  // namespace

void AddPaddingRules(RuleRegistry& registry) {
  registry.Add("", {"CenterCropPad"}, CenterCropPadRule);
  registry.Add("", {"Pad"}, PadRule);
}

}  // namespace bbc::core::tensor_rules
