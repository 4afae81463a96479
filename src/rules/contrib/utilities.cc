#include <cstdint>
#include <optional>
#include <span>

#include "diag/checks/solve.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void Tokenizer(RuleContext& context) {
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
  context.Narrow(Out(0), context.Int("positive", 1) != 0 ? ElementType::kU32 : ElementType::kI32);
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
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return;
  const int count = 2 * input.rank();
  ExpectElementCount(context, 1, count, "the pads");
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
  Dims result = ShapeOfRank(context, 0, 4).dims();
  for (int i = 0; i < 2; ++i) {
    result[i + 2] = scale.empty() ? result[i + 2] - border[1 - i] - border[3 - i] : scale[i];
    RequireAtLeast(context, result[i + 2], 0, "the cropped size");
  }
  context.SetShape(0, result);
}

void KeepRankOnly(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  if (input.ranked()) context.SetShape(0, Shape::OfRank(input.rank()));
}

}  // namespace

void AddRuntimeUtilityRules(RuleRegistry& registry) {
  AddMicrosoftOps(registry, {"Tokenizer"}, "(string) -> string", Tokenizer);
  AddMicrosoftOps(registry, {"MurmurHash3"}, "(A[...]) -> B[...]", MurmurHash3);
  AddMicrosoftOps(registry, {"ExpandDims"}, "(A, i32) -> A", ExpandDims);
  AddMicrosoftOps(registry, {"Unique"}, "(A[n]) -> (A, i64[n], i64)", UniqueElements);
  AddMicrosoftOps(registry, {"UnfoldTensor"}, "(A) -> A", UnfoldTensor);
  AddMicrosoftOps(registry, {"Pad"}, "(T, i64, T?) -> T", PadByOperand);
  AddMicrosoftOps(registry, {"Trilu"}, "(A[..., m, n], i64?) -> A[..., m, n]");
  AddMicrosoftOps(registry, {"Range"}, "(A, A, A?) -> A[_]");
  AddMicrosoftOps(registry, {"TorchEmbedding"}, "(A[_, h], i64[...], i64?, bool?) -> A[..., h]");
  AddMicrosoftOps(registry, {"DynamicTimeWarping"}, "(f32) -> i32[2, _]");
  registry.Add("", {"Crop"}, ContribRule("(T) -> T", Crop));
  registry.Add("", {"DynamicSlice"}, ContribRule("(A, I, I, I?) -> A", KeepRankOnly));
  registry.Add("", {"MemcpyFromHost", "MemcpyToHost"}, [](RuleContext& context) {
    if (context.input_count() != 1 || context.output_count() != 1) {
      RuleContext::Fail(checks::kWrongArity, "a copy has one input and one output",
                        "use one node for each value");
    }
    context.Forward(0, 0);
  });
}

}  // namespace bbc::core
