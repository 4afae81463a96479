// Concat and Split.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/extremes.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

Contents JoinedContents(const RuleContext& context, const Shape& result, int axis) {
  const std::int64_t count = EvaluatedCount(result).value_or(0);
  if (count == 0) return {};
  const std::int64_t rows =
      Product(std::span<const Dim>(result.dims()).first(axis)).constant().value_or(1);
  for (int input = 0; input < context.input_count(); ++input) {
    if (!EvaluatedCount(context.InputShape(input))) return {};
  }
  std::vector<Element> elements;
  elements.reserve(count);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (int input = 0; input < context.input_count(); ++input) {
      const std::int64_t run = EvaluatedCount(context.InputShape(input)).value_or(0) / rows;
      const Contents& part = KnownContents(context, input);
      for (std::int64_t i = 0; i < run; ++i) elements.push_back(ElementAt(part, (row * run) + i));
    }
  }
  return Listed(std::move(elements));
}

Contents JoinedExtremes(const RuleContext& context) {
  if (!IsInteger(context.ElementTypeOf(In(0)))) return {};
  for (int input = 0; input < context.input_count(); ++input) {
    if (!MayBeKnown(context, input)) return {};
  }
  Part whole = PartOf(context, 0);
  for (int input = 1; input < context.input_count(); ++input) {
    whole = United(whole, PartOf(context, input));
  }
  return Spanning(whole.extremes);
}

// ONNX Runtime passes over an empty operand, where ONNX takes any number that it states.
Dim AgreedSize(RuleContext& context, std::span<const Shape* const> shapes, int axis) {
  const Dim size = SharedSizeOfJoined(context, shapes, axis, "operand");
  const auto contradicts = [&](const Shape* shape) {
    return (*shape)[axis].constant() && !Proven(Eq((*shape)[axis], size));
  };
  if (std::ranges::none_of(shapes, contradicts)) return size;
  context.Dispute("runtimes disagree on a Concat whose empty operand has other sizes");
  return {};
}

// The rank that all operands must have, if that of any is known.
std::optional<int> SharedRank(const RuleContext& context) {
  std::optional<int> rank;
  for (int input = 0; input < context.input_count(); ++input) {
    const Shape& shape = context.InputShape(input);
    if (!shape.ranked()) continue;
    if (rank && *rank != shape.rank()) {
      RuleContext::Fail(checks::kRankMismatch,
                        fmt::format("operand {} has rank {}, but those before it have rank {}",
                                    input, shape.rank(), *rank),
                        "give all operands one rank, with Unsqueeze or Reshape");
    }
    rank = shape.rank();
  }
  return rank;
}

void ConcatRule(RuleContext& context) {
  const std::optional<int> rank = SharedRank(context);
  if (!rank) return context.SetShape(0, Shape());
  const int joined = NormalizeAxis(context.Int("axis", 1), *rank);
  absl::InlinedVector<const Shape*, 4> shapes;
  for (int input = 0; input < context.input_count(); ++input)
    shapes.push_back(&context.InputShape(input));
  Dims dims(*rank, 0);
  for (int axis = 0; axis < *rank; ++axis) {
    if (axis != joined) dims[axis] = AgreedSize(context, shapes, axis);
  }
  for (int input = 0; input < context.input_count(); ++input) {
    dims[joined] = dims[joined] + context.InputShape(input)[joined];
  }
  const Shape result = std::move(dims);
  Contents contents = JoinedContents(context, result, joined);
  if (contents.elements.empty()) contents = JoinedExtremes(context);
  SetTensor(context, 0, result, std::move(contents));
}

Dims ListedParts(RuleContext& context, const ListOperand& list, Dim size) {
  Dims parts = list.items.value_or(Dims(context.output_count()));
  RequireLength("split", parts.size(), context.output_count(), "give one size for each output");
  Dim total = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    RequireAtLeast(context, parts[i], 0, "the size of a part");
    if (!parts[i].known()) {
      parts[i] = i + 1 == parts.size() ? size - total : UnreadSize(context, 1, "part", size);
    }
    total = total + parts[i];
  }
  context.Require(Eq(total, size), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the parts add up to {}, but the axis has size {}", total, size),
        .help = "correct `split` so that it covers the whole axis",
        .sizes = {size}};
  });
  return parts;
}

Dims EqualParts(RuleContext& context, Dim size) {
  const int count = context.output_count();
  return Dims(count, SplitEvenly(context, size, count, "the axis", "parts"));
}

// With `num_outputs`, the last part is what the others leave.
Dims RoundedUpParts(RuleContext& context, std::int64_t count, Dim size) {
  if (count != context.output_count()) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`num_outputs` is {}, but the node has {}", count,
                                  Counted(context.output_count(), "output")),
                      "set `num_outputs` to the number of outputs");
  }
  const Dim part = CeilDiv(size, count);
  Dims parts(count, part);
  parts.back() = size - (part * (count - 1));
  context.Require(Ge(parts.back(), 0), [&] {
    return Failure{
        &checks::kShapeMismatch,
        fmt::format("parts of size {} use up {} before the last of {} outputs", part, size, count),
        "list the sizes of the parts in `split`"};
  });
  return parts;
}

Dims SplitParts(RuleContext& context, Dim size) {
  // At opset 1 the sizes may be either an input or an attribute.
  const ListOperand list = ReadList(context, "split", 1, context.Has(In(1)) ? 1 : 13);
  const std::optional<std::int64_t> count = context.Int("num_outputs");
  if (list.given && count) {
    RuleContext::Fail(checks::kInvalidAttribute, "both `split` and `num_outputs` are given",
                      "remove one of them");
  }
  if (count) return RoundedUpParts(context, *count, size);
  const bool listed = list.given && (!list.items || !list.items->empty());
  return listed ? ListedParts(context, list, size) : EqualParts(context, size);
}

std::optional<View> PartView(const Shape& input, int axis, Dim start, Dim size) {
  std::optional<View> view = View::Of(input);
  const auto first = start.constant();
  const auto count = size.constant();
  if (!view || !first || !count) return std::nullopt;
  view->offset = *first * view->strides[axis];
  view->sizes[axis] = *count;
  return view;
}

void SplitRule(RuleContext& context) {
  if (context.opset() >= 13) RequireRankBetween(context, 1, 1, 1);
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) {
    for (int output = 0; output < context.output_count(); ++output) context.SetShape(output, input);
    return;
  }
  const int axis = NormalizeAxis(context.Int("axis", 0), input.rank());
  const Dims parts = SplitParts(context, input[axis]);
  const Contents& source = KnownContents(context, 0);
  Dim start = 0;
  for (int output = 0; output < context.output_count(); ++output) {
    SetTensor(context, output, input.With(axis, Simplify(parts[output])),
              Picked(source, PartView(input, axis, start, parts[output])));
    start = start + parts[output];
  }
}

}  // namespace

void AddPartitionRules(RuleRegistry& registry) {
  registry.Add("", {"Concat"}, ConcatRule);
  registry.Add("", {"Split"}, SplitRule);
}

}  // namespace bbc::core::tensor_rules
