// Slice, whose bounds count from the end when negative and are clamped to the axis.

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/extremes.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

constexpr int kSliceInputsSince = 10;

// What a Slice takes from one axis.
struct AxisSlice {
  int axis = 0;
  Dim first;  // Meaningful only if `count` is not 0.
  Dim step;
  Dim count;
};

// Whether a bound is a constant, such as INT64_MAX, that is meant to lie past the end of any axis.
bool IsFarAhead(RuleContext& context, Dim bound, Dim size) {
  constexpr std::int64_t kPastAnyAxis = std::int64_t{1} << 61;
  constexpr std::int64_t kPastLikelyAxes = 999'999'999;
  const std::int64_t value = bound.constant().value_or(0);
  if (value >= kPastAnyAxis) return true;
  return value >= kPastLikelyAxes && StaysWithin(context, size, value);
}

bool IsFarBehind(RuleContext& context, Dim bound, Dim size) {
  const std::optional<std::int64_t> value = bound.constant();
  return value && *value < 0 && IsFarAhead(context, -(*value + 1), size);
}

// ONNX Runtime runs to the end of the axis for these two, even backwards, where ONNX takes nothing.
bool IsOpenEnd(Dim end) {
  return end == std::numeric_limits<std::int32_t>::max() ||
         end == std::numeric_limits<std::int64_t>::max();
}

// A bound counted from the front. It may lie before the front, but not past `last`.
Dim FromFront(RuleContext& context, Dim bound, Dim size, Dim last) {
  if (IsFarAhead(context, bound, size)) return last;
  if (IsFarBehind(context, bound, size)) return -1;
  const Truth negative = Prove(Lt(bound, 0));
  if (negative == Truth::kYes) return bound + size;
  if (negative == Truth::kNo) return Min(bound, last);
  return Min(bound + (size * Min(Max(-bound, 0), 1)), last);
}

// As in `x[-n:]` on an axis of n elements, which is all of it even where n is 0.
bool IsMinusSize(Dim bound, Dim size) { return bound.known() && bound == -size; }

AxisSlice SliceForward(RuleContext& context, Dim start, Dim end, Dim step, Dim size) {
  const Dim stop = IsOpenEnd(end) ? size : FromFront(context, end, size, size);
  Dim first = start;
  Dim span;
  if (IsMinusSize(start, size) || IsFarBehind(context, start, size)) {
    first = 0;
    span = stop;
  } else if (Proven(Ge(start, 0))) {
    span = IsFarAhead(context, start, size) ? 0 : stop - start;
  } else {
    const Dim unclamped = FromFront(context, start, size, size);
    first = Max(unclamped, 0);
    span = Min(stop - unclamped, stop);
  }
  return {.first = first, .step = step, .count = CeilDiv(Max(span, 0), step)};
}

AxisSlice SliceBackward(RuleContext& context, Dim start, Dim end, Dim step, Dim size) {
  if (IsOpenEnd(end)) {
    context.GiveUp("runtimes disagree on a backward Slice that ends at the largest integer");
    return {};
  }
  const Dim last = size - 1;
  const Dim unclamped = FromFront(context, start, size, last);
  const Dim first = unclamped == last ? last : Min(Max(unclamped, 0), last);
  const Dim stop = Max(FromFront(context, end, size, last), -1);
  const Dim span = Max(first - stop, 0);
  const bool single = step == std::numeric_limits<std::int64_t>::min();
  return {.first = first, .step = step, .count = single ? Min(span, 1) : CeilDiv(span, -step)};
}

AxisSlice SliceAxis(RuleContext& context, Dim start, Dim end, Dim step, Dim size) {
  context.Require(Ne(step, 0), [] {
    return Failure{&checks::kInvalidOperand, "a step is 0", "use 1 to take every element"};
  });
  if (!start.known()) return {.count = UnreadSize(context, 1, "sliced", size)};
  if (!end.known()) return {.count = UnreadSize(context, 2, "sliced", size)};
  if (Proven(Gt(step, 0))) return SliceForward(context, start, end, step, size);
  if (Proven(Lt(step, 0))) return SliceBackward(context, start, end, step, size);
  return {.count = UnreadSize(context, 4, "sliced", size)};
}

// One item for each sliced axis, unknown where the list is.
Dims PerAxis(const ListOperand& list, std::string_view name, std::size_t count, Dim fallback) {
  if (!list.items) return Dims(count, list.given ? Dim() : fallback);
  RequireLength(name, list.items->size(), count, "give one for each axis that is sliced");
  return *list.items;
}

// Nothing if it is not known which axes are sliced.
std::optional<std::vector<AxisSlice>> ReadSlices(RuleContext& context, const Shape& input) {
  const ListOperand start_list = ReadList(context, "starts", 1, kSliceInputsSince);
  const ListOperand axis_list = ReadList(context, "axes", 3, kSliceInputsSince);
  std::optional<Ints> written = axis_list.Constants();
  if (!axis_list.given && start_list.items) written = LeadingAxes(start_list.items->size());
  if (!written) return std::nullopt;
  const Ints axes = DistinctAxes(*written, input.rank());
  const Dims starts = PerAxis(start_list, "starts", axes.size(), Dim());
  const Dims ends =
      PerAxis(ReadList(context, "ends", 2, kSliceInputsSince), "ends", axes.size(), Dim());
  const Dims steps =
      PerAxis(ReadList(context, "steps", 4, kSliceInputsSince), "steps", axes.size(), 1);
  std::vector<AxisSlice> slices;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    slices.push_back(SliceAxis(context, starts[i], ends[i], steps[i], input[axes[i]]));
    slices.back().axis = static_cast<int>(axes[i]);
  }
  return slices;
}

std::optional<View> SlicedView(const Shape& input, const std::vector<AxisSlice>& slices) {
  std::optional<View> view = View::Of(input);
  if (!view) return std::nullopt;
  for (const AxisSlice& slice : slices) {
    const auto first = slice.first.constant();
    const auto step = slice.step.constant();
    const auto count = slice.count.constant();
    if (!first || !step || count.value_or(0) == 0) return std::nullopt;
    view->offset += *first * view->strides[slice.axis];
    view->strides[slice.axis] *= count == 1 ? 0 : *step;
    view->sizes[slice.axis] = count.value_or(0);
  }
  return view;
}

// The difference between neighbours, if it is always the same.
Dim CommonDifference(const std::vector<Element>& elements) {
  if (elements.size() < 2) return {};
  const Dim difference = AsDim(elements[1]) - AsDim(elements[0]);
  for (std::size_t i = 2; i < elements.size(); ++i) {
    if (AsDim(elements[i]) - AsDim(elements[i - 1]) != difference) return {};
  }
  return difference;
}

// Of a slice of evenly spaced numbers.
Extremes ExtremesOfSlice(const AxisSlice& slice, Dim origin, Dim difference) {
  const Dim front = origin + (slice.first * difference);
  const Dim back = front + ((slice.count - 1) * slice.step * difference);
  if (Proven(Ge(slice.step * difference, 0))) return {.least = front, .greatest = back};
  if (Proven(Le(slice.step * difference, 0))) return {.least = back, .greatest = front};
  return {};
}

// For a counted vector, or a table of evenly spaced numbers such as a buffer of position ids.
Extremes SlicedExtremes(RuleContext& context, const std::vector<AxisSlice>& slices) {
  const Contents& source = KnownContents(context, 0);
  for (const AxisSlice& slice : slices) {
    if (const Dim step = CountingStep(context, 0); step.constant()) {
      return ExtremesOfSlice(slice, Proven(Gt(step, 0)) ? source.least : source.greatest, step);
    }
    if (context.InputShape(0)[slice.axis] == std::ssize(source.elements)) {
      return ExtremesOfSlice(slice, AsDim(ElementAt(source, 0)), CommonDifference(source.elements));
    }
  }
  return {};
}

Contents SlicedContents(RuleContext& context, const std::vector<AxisSlice>& slices,
                        const Shape& result) {
  if (!MayBeKnown(context, 0)) return {};
  const Shape& input = context.InputShape(0);
  const Contents& source = KnownContents(context, 0);
  const std::optional<View> view = SlicedView(input, slices);
  if (result == input && result.stage() != DimStage::kUnknown) return Rearranged(source, view);
  Contents picked = Picked(source, view);
  if (!picked.elements.empty()) return picked;
  return Spanning(SlicedExtremes(context, slices));
}

void SliceRule(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  for (int list = 1; list < context.input_count(); ++list) RequireRankBetween(context, list, 1, 1);
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return KeepShape(context);
  Dims dims = input.dims();
  const std::optional<std::vector<AxisSlice>> slices = ReadSlices(context, input);
  if (!slices) {
    for (Dim& size : dims) size = UnreadSize(context, context.Has(In(3)) ? 3 : 1, "sliced", size);
    return context.SetShape(0, std::move(dims));
  }
  for (const AxisSlice& slice : *slices) dims[slice.axis] = slice.count;
  const Shape result = std::move(dims);
  SetTensor(context, 0, result, SlicedContents(context, *slices, result));
}

}  // namespace

void AddSliceRules(RuleRegistry& registry) { registry.Add("", {"Slice"}, SliceRule); }

}  // namespace bbc::core::tensor_rules
