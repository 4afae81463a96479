#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "diag/checks/solve.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void Tokenizer(RuleContext& context) {
  CountAttribute(context, "mincharnum");
  RequireAttribute(ListLength(context, "separators") > 0 || !context.String("tokenexp", "").empty(),
                   "tokenexp", "be given, unless `separators` is");
  RequireRankBetween(context, 0, 1, 2);
  const Shape& strings = context.InputShape(0);
  if (!strings.ranked()) return;
  if (!context.Assume(Ge(strings.ElementCount(), 1))) {
    context.GiveUp("without any strings, the tokens have another rank");
    return;
  }
  Dims tokens = strings.dims();
  tokens.push_back(context.DataDependent("tokens", 0, Dim()));
  context.SetShape(0, tokens);
}

void MurmurHash3(RuleContext& context) {
  context.Narrow(Out(0), context.Int("positive", 1) == 1 ? ElementType::kU32 : ElementType::kI32);
  KeepShape(context);
}

void ExpandDims(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const std::optional<std::int64_t> axis = ExpectScalar(context, 1, "the axis").constant();
  if (!input.ranked()) return;
  if (!axis) {
    context.SetShape(0, Shape::OfRank(input.rank() + 1));
    return;
  }
  Dims result = input.dims();
  result.insert(result.begin() + NormalizeAxis(*axis, input.rank() + 1), 1);
  context.SetShape(0, result);
}

void UniqueElements(RuleContext& context) {
  const Dim distinct = context.DataDependent("distinct", 0, context.InputShape(0)[0]);
  context.SetShape(0, {distinct});
  context.SetShape(2, {distinct});
}

void UnfoldTensor(RuleContext& context) {
  const std::int64_t size = CountAttribute(context, "size");
  const std::int64_t step = CountAttribute(context, "step", 1);
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return;
  const int axis = NormalizeAxis(context.Int("dim", -1), input.rank(), "dim");
  RequireAtLeast(context, input[axis], size, "the size of the unfolded axis");
  Dims result = input.With(axis, FloorDiv(input[axis] - size, step) + 1).dims();
  result.push_back(size);
  context.SetShape(0, result);
}

void PadByOperand(RuleContext& context) {
  Choice(context, "mode", {"constant", "reflect", "edge", "wrap"});
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return;
  const int count = 2 * input.rank();
  ExpectAnyShapeOf(context, 1, {{count}, {1, count}}, "the pads");
  Dims pads = InputDims(context, 1).value_or(Dims());
  pads.resize(count);
  Dims result = input.dims();
  for (int axis = 0; axis < input.rank(); ++axis) {
    result[axis] = result[axis] + pads[axis] + pads[input.rank() + axis];
    RequireAtLeast(context, result[axis], 0, "the padded size");
  }
  context.SetShape(0, result);
}

// `border` is left, top, right and bottom; `scale`, if given, is the height and width to keep.
void Crop(RuleContext& context) {
  const std::span<const std::int64_t> border = IntsOrNone(context, "border");
  const std::span<const std::int64_t> scale = IntsOrNone(context, "scale");
  if (border.size() != 4 || (!scale.empty() && scale.size() != 2)) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      "`border` must hold four values, and `scale` two or none",
                      "give the left, top, right and bottom borders");
  }
  for (const std::int64_t size : border) CheckAttributeRange("border", size, 0);
  for (const std::int64_t size : scale) CheckAttributeRange("scale", size, 0);
  Dims result = ShapeOfRank(context, 0, 4).dims();
  for (int i = 0; i < 2; ++i) {
    const std::int64_t kept = scale.empty() ? 0 : scale[i];
    RequireAtLeast(context, result[i + 2], border[1 - i] + std::max(border[3 - i], kept),
                   "the size of the cropped axis");
    result[i + 2] = scale.empty() ? result[i + 2] - border[1 - i] - border[3 - i] : scale[i];
  }
  context.SetShape(0, result);
}

void DynamicSlice(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  const Shape list = ExpectShape(context, 2, ShapeOfRank(context, 1, 1), "the ends");
  ExpectShape(context, 3, list, "the axes");
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return;
  DistinctAxes(InputInts(context, 3).value_or(Ints()), input.rank());
  context.SetShape(0, Shape::OfRank(input.rank()));
}

// The last axis of the indices holds a position on the leading axes of the data.
void GatherByTuples(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  RequireRankBetween(context, 1, 1);
  const Shape& data = context.InputShape(0);
  const Shape& indices = context.InputShape(1);
  if (!data.ranked()) return;
  RequireAtLeast(context, data.rank(), indices[-1], "the rank of the data");
  if (const std::optional<std::int64_t> depth = indices[-1].constant()) {
    context.SetShape(0,
                     WithTail(indices, 1, Dims(data.dims().begin() + *depth, data.dims().end())));
  }
}

// Without a step, it counts by 1.
void RangeWithDefaultStep(RuleContext& context) {
  ExpectSingleValues(context, {0, 1, 2}, "a bound or step of the range");
  const Dim step = context.Has(In(2)) ? InputScalar(context, 2) : 1;
  context.Require(Ne(step, 0), [] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = "the step of the range is 0",
                   .help = "give a step that leads from the start to the limit"};
  });
  const Dim count = CeilDiv(InputScalar(context, 1) - InputScalar(context, 0), step);
  context.SetShape(0, {Max(count, 0)});
}

void DynamicTimeWarping(RuleContext& context) {
  ExpectAnyShapeOf(context, 0, {Shape::OfRank(2), {1, Dim(), Dim()}}, "the costs");
  context.SetShape(0, {2, context.DataDependent("path_length", 0, Dim())});
}

}  // namespace

void AddRuntimeUtilityRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"Tokenizer"}, Tokenizer);
  AddMicrosoftOps(registry, {"MurmurHash3"}, MurmurHash3);
  AddMicrosoftOps(registry, {"ExpandDims"}, ExpandDims);
  AddMicrosoftOps(registry, {"Unique"}, "(A[n]) -> (A, i64[n], i64)", UniqueElements);
  AddMicrosoftOps(registry, {"UnfoldTensor"}, UnfoldTensor);
  AddMicrosoftOps(registry, {"Pad"}, PadByOperand);
  AddMicrosoftOps(registry, {"Trilu"}, "(A[..., m, n], i64?) -> A[..., m, n]",
                  [](RuleContext& context) { ExpectSingleValues(context, {1}, "the diagonal"); });
  AddMicrosoftOps(registry, {"Range"}, RangeWithDefaultStep);
  AddMicrosoftOps(registry, {"GatherND"}, GatherByTuples);
  AddMicrosoftOps(registry, {"SampleOp"}, KeepShape);
  AddMicrosoftOps(registry, {"IsAllFinite"},
                  [](RuleContext& context) { context.SetShape(0, Shape::Scalar()); });
  AddMicrosoftOps(registry, {"TorchEmbedding"}, "(A[_, h], i64[...], i64?, bool?) -> A[..., h]");
  AddMicrosoftOps(registry, {"DynamicTimeWarping"}, DynamicTimeWarping);
  registry.Add("", {"Crop"}, Crop);
  registry.Add("", {"DynamicSlice"}, DynamicSlice);
  registry.Add("", {"MemcpyFromHost", "MemcpyToHost"},
               [](RuleContext& context) { context.Forward(0, 0); });
}

}  // namespace bbc::core
