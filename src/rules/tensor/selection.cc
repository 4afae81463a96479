// Ops whose output is as large as the data makes it.

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

Truth IsNonZero(RuleContext& context, const Element& element) {
  return Prove(AsCond(Convert(context, element, ElementType::kBool)));
}

// The row-major positions of the elements that are not 0, if all are listed and decided.
std::optional<Ints> NonZeroPositions(RuleContext& context, const Contents& contents) {
  if (contents.elements.empty() || contents.uniform) return std::nullopt;
  Ints positions;
  for (std::int64_t i = 0; i < std::ssize(contents.elements); ++i) {
    const Truth kept = IsNonZero(context, contents.elements[i]);
    if (kept == Truth::kUnknown) return std::nullopt;
    if (kept == Truth::kYes) positions.push_back(i);
  }
  return positions;
}

void NonZeroRule(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const Contents& source = KnownContents(context, 0);
  // For a scalar ONNX gives no rows, and ONNX Runtime one.
  const Dim rows = input.rank() > 0 ? Dim(input.rank()) : Dim();
  const Truth all = source.uniform ? IsNonZero(context, CommonElement(source)) : Truth::kUnknown;
  Dim count;
  Contents contents;
  if (all != Truth::kUnknown) {
    // Before Range existed, exporters counted with the NonZero of a tensor of ones.
    count = all == Truth::kYes ? input.ElementCount() : 0;
    contents = Spanning({.least = 0, .greatest = count - 1});
  } else if (const std::optional<Ints> positions = NonZeroPositions(context, source)) {
    count = std::ssize(*positions);
    for (const std::int64_t position : *positions) contents.elements.emplace_back(Dim(position));
  } else {
    count = context.DataDependent("nonzero", 0, input.ElementCount());
  }
  SetTensor(context, 0, {rows, count}, rows == 1 ? std::move(contents) : Contents());
}

// The input of an op that works along `axis` or, without one, on all elements in a row.
struct AxisOrFlat {
  Shape shape;
  int axis = 0;
};

AxisOrFlat ReadAxisOrFlatten(const RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const std::optional<std::int64_t> axis = context.Int("axis");
  if (!axis) return {.shape = {input.ElementCount()}};
  return {.shape = input, .axis = input.ranked() ? NormalizeAxis(*axis, input.rank()) : 0};
}

void UniqueRule(RuleContext& context) {
  const auto [shape, axis] = ReadAxisOrFlatten(context);
  const Dim size = shape[axis];
  const Dim count = context.DataDependent("unique", Proven(Ge(size, 1)) ? 1 : 0, size);
  context.SetShape(0, shape.With(axis, count));
  context.SetShape(1, {count});
  context.SetShape(2, {size});
  context.SetShape(3, {count});
}

void CompressRule(RuleContext& context) {
  const auto [shape, axis] = ReadAxisOrFlatten(context);
  const Dim size = shape[axis];
  const Dim flags = context.InputShape(1).ElementCount();
  Dim count;
  // Flags past the end of the axis select nothing.
  if (const auto positions = NonZeroPositions(context, KnownContents(context, 1));
      positions && (positions->empty() || Proven(Lt(positions->back(), size)))) {
    count = std::ssize(*positions);
  } else {
    const Dim most = size.known() && flags.known() ? Min(size, flags) : size;
    count = context.DataDependent("compressed", 0, most.known() ? most : flags);
  }
  context.SetShape(0, shape.With(axis, count));
}

void CheckOverlapThreshold(const RuleContext& context) {
  const auto threshold = InputFloats(context, 3);
  if (!threshold || threshold->empty()) return;
  if (const double overlap = threshold->front(); overlap < 0 || overlap > 1) {
    RuleContext::Fail(
        checks::kInvalidOperand,
        fmt::format("`iou_threshold` is {}, but must be from 0 to 1", static_cast<float>(overlap)),
        "give the overlap as a fraction, not in percent");
  }
}

void NonMaxSuppressionRule(RuleContext& context) {
  StrictFlag(context, "center_point_box");
  CheckOverlapThreshold(context);
  const Shape boxes = ShapeOfRank(context, 0, 3);
  const Shape scores = ShapeOfRank(context, 1, 3);
  context.Require(Eq(boxes[2], 4), [&] {
    return Failure{&checks::kShapeMismatch,
                   fmt::format("a box has 4 coordinates, but these have {}", boxes[2]),
                   "pass boxes of shape [batch, boxes, 4]"};
  });
  const Dim batch = RequireEqual(context, boxes[0], scores[0], "the batches of boxes and scores");
  Dim per_class = RequireEqual(context, boxes[1], scores[2], "the numbers of boxes and scores");
  const Dim limit = context.Has(In(2)) ? InputScalar(context, 2) : 0;
  // Exporters write "no limit" as the largest integer.
  if (limit.known() && !Proven(Ge(limit, std::int64_t{1} << 31))) {
    per_class = per_class.known() ? Min(per_class, Max(limit, 0)) : Max(limit, 0);
  }
  const Dim most = batch * scores[1] * per_class;
  context.SetShape(0, {most == 0 ? most : context.DataDependent("selected", 0, most), 3});
}

}  // namespace

void AddSelectionRules(RuleRegistry& registry) {
  registry.Add("", {"Compress"}, CompressRule);
  registry.Add("", {"NonMaxSuppression"}, NonMaxSuppressionRule);
  registry.Add("", {"NonZero"}, NonZeroRule);
  registry.Add("", {"Unique"}, UniqueRule);
}

}  // namespace bbc::core::tensor_rules
