// Ops that reorder or repeat elements.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

Ints ReadPermutation(const RuleContext& context, int rank) {
  const auto written = context.IntList("perm");
  Ints perm = LeadingAxes(rank);
  if (!written || written->empty()) return Ints(perm.rbegin(), perm.rend());
  if (std::ssize(*written) != rank) {
    RuleContext::Fail(
        checks::kRankMismatch,
        fmt::format("`perm` lists {} axes, but the operand has rank {}", written->size(), rank),
        "list each axis of the operand once");
  }
  if (!std::ranges::is_permutation(*written, perm)) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`perm` is [{}], which is no ordering of the axes 0 to {}",
                                  fmt::join(*written, ", "), rank - 1),
                      "list each axis of the operand once");
  }
  return Ints(written->begin(), written->end());
}

std::optional<View> PermutedView(const Shape& input, const Ints& perm) {
  const std::optional<View> source = View::Of(input);
  if (!source) return std::nullopt;
  View view;
  for (const std::int64_t axis : perm) {
    view.sizes.push_back(source->sizes[axis]);
    view.strides.push_back(source->strides[axis]);
  }
  return view;
}

void TransposeRule(RuleContext& context) {
  Shape input = context.InputShape(0);
  if (!input.ranked()) {
    const auto perm = context.IntList("perm");
    if (!perm || perm->empty() || perm->size() > kMaxRank) return KeepShape(context);
    input = Shape::OfRank(static_cast<int>(perm->size()));
  }
  const Ints perm = ReadPermutation(context, input.rank());
  Dims dims;
  for (const std::int64_t axis : perm) dims.push_back(input[axis]);
  SetTensor(context, 0, std::move(dims),
            Rearranged(KnownContents(context, 0), PermutedView(input, perm)));
}

void ExpandRule(RuleContext& context) {
  if (!context.Input(1).stored) RequireEvidentRank(context, 1, 1, 1);
  const Shape& input = context.InputShape(0);
  const Shape result = BroadcastShapes(context, input, ShapeOperand(context, 1, "expanded"));
  SetTensor(context, 0, result,
            Rearranged(KnownContents(context, 0), View::Stretching(input, result)));
}

// Each axis becomes two: the copy, which does not move in the source, and the place within it.
std::optional<View> TiledView(const Shape& input, const Shape& repeats) {
  const std::optional<View> source = View::Of(input);
  const std::optional<Ints> copies = repeats.Static();
  if (!source || !copies) return std::nullopt;
  View view;
  for (int axis = 0; axis < input.rank(); ++axis) {
    view.sizes.insert(view.sizes.end(), {(*copies)[axis], source->sizes[axis]});
    view.strides.insert(view.strides.end(), {0, source->strides[axis]});
  }
  return view;
}

// Before opset 6, Tile repeats one axis, and its operands are floats.
Shape LegacyRepeats(const RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const auto whole = [&](int index) {
    const auto values = InputFloats(context, index);
    const bool usable = values && values->size() == 1 && std::abs(values->front()) < 0x1p31;
    return usable ? Dim(static_cast<std::int64_t>(values->front())) : Dim();
  };
  const std::optional<std::int64_t> axis = whole(2).constant();
  if (!axis || !input.ranked()) return {};
  return Shape(Dims(input.rank(), 1)).With(NormalizeAxis(*axis, input.rank()), Max(whole(1), 0));
}

void TileRule(RuleContext& context) {
  const bool legacy = context.opset() < 6;
  if (!legacy) RequireRankBetween(context, 1, 1, 1);
  const Shape& input = context.InputShape(0);
  Shape repeats = legacy ? LegacyRepeats(context) : ShapeOperand(context, 1, "repeats");
  if (!input.ranked()) {
    return context.SetShape(0, repeats.ranked() ? Shape::OfRank(repeats.rank()) : Shape());
  }
  if (!repeats.ranked()) repeats = Shape::OfRank(input.rank());
  RequireLength("repeats", repeats.rank(), input.rank(), "give one count for each axis");
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) dims.push_back(input[axis] * repeats[axis]);
  SetTensor(context, 0, std::move(dims),
            Rearranged(KnownContents(context, 0), TiledView(input, repeats)));
}

void DepthToSpaceRule(RuleContext& context) {
  Choice(context, "mode", {"DCR", "CRD"});
  const Dim block = CountAttribute(context, "blocksize");
  const Shape input = ShapeOfRank(context, 0, 4);
  context.SetShape(
      0, {input[0], SplitEvenly(context, input[1], block * block, "the depth", "block positions"),
          input[2] * block, input[3] * block});
}

void SpaceToDepthRule(RuleContext& context) {
  Choice(context, "mode", {"DCR", "CRD"});
  const Dim block = CountAttribute(context, "blocksize");
  const Shape input = ShapeOfRank(context, 0, 4);
  context.SetShape(0, {input[0], input[1] * block * block,
                       SplitEvenly(context, input[2], block, "the height", "rows of a block"),
                       SplitEvenly(context, input[3], block, "the width", "columns of a block")});
}

void ReverseSequenceRule(RuleContext& context) {
  const std::int64_t stated_batch = context.Int("batch_axis", 1);
  const std::int64_t time_axis = context.Int("time_axis", 0);
  // ONNX Runtime lets negative axes pass, and goes by whether `time_axis` is 0.
  if (stated_batch > 1 || time_axis > 1 || stated_batch == time_axis) {
    RuleContext::Fail(
        checks::kInvalidAttribute,
        fmt::format("`batch_axis` is {} and `time_axis` is {}", stated_batch, time_axis),
        "set one of them to 0 and the other to 1");
  }
  const int batch_axis = time_axis == 0 ? 1 : 0;
  RequireRankBetween(context, 0, 2);
  const Shape& input = context.InputShape(0);
  const Dim batch = RequireEqual(context, input[batch_axis], ShapeOfRank(context, 1, 1)[0],
                                 "the batch and the number of lengths");
  if (!IsEmpty(input).is_true())
    ExpectIndices(context, 1, 0, input[1 - batch_axis] + 1, "the lengths");
  context.SetShape(0, input.With(batch_axis, batch));
}

}  // namespace

void AddLayoutRules(RuleRegistry& registry) {
  registry.Add("", {"DepthToSpace"}, DepthToSpaceRule);
  registry.Add("", {"Expand"}, ExpandRule);
  registry.Add("", {"ReverseSequence"}, ReverseSequenceRule);
  registry.Add("", {"SpaceToDepth"}, SpaceToDepthRule);
  registry.Add("", {"Tile"}, TileRule);
  registry.Add("", {"Transpose"}, TransposeRule);
}

}  // namespace bbc::core::tensor_rules
