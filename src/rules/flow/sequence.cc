#include <algorithm>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/flow/flow.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// Longer sequences are known by their length and common shape alone.
constexpr std::int64_t kMaxListedItems = 256;

Fact SequenceOf(Shape common, Dim length) {
  return {
      .shape = std::move(common), .form = Form().Inside(Container::kSequence), .length = length};
}

Fact SequenceOf(std::vector<Operand> items) {
  Shape common = items.empty() ? Shape() : items[0].fact->shape;
  for (const Operand& item : items) common = Join(common, item.fact->shape);
  Fact sequence = SequenceOf(std::move(common), std::ssize(items));
  if (std::ssize(items) <= kMaxListedItems) sequence.parts = std::move(items);
  return sequence;
}

bool ItemsListed(const Fact& sequence) { return sequence.length == std::ssize(sequence.parts); }

// Requires the position in input `input` to lie within -length..last. Gives it, if it is known.
std::optional<std::int64_t> RequirePosition(RuleContext& context, int input, Dim last) {
  const Dim length = context.Input(0).length;
  const Dim position = context.Has(In(input)) ? InputScalar(context, input) : last;
  context.Require(And(Ge(position, -length), Le(position, last)), [&] {
    return Failure{&checks::kIndexOutOfRange,
                   fmt::format("position {} is outside a sequence of length {}", position, length),
                   "use a position inside the sequence"};
  });
  const std::optional<std::int64_t> index = position.constant();
  if (!index || !ItemsListed(context.Input(0))) return std::nullopt;
  return *index < 0 ? *index + std::ssize(context.Input(0).parts) : *index;
}

void SequenceEmptyRule(RuleContext& context) {
  context.Narrow(Out(0), ElementTypeAttribute(context, "dtype").value_or(ElementType::kF32));
  context.SetOutput(0, SequenceOf({}));
}

void SequenceConstructRule(RuleContext& context) {
  context.Equate(In(0), Out(0));
  std::vector<Operand> items;
  items.reserve(context.input_count());
  for (int i = 0; i < context.input_count(); ++i) items.push_back({.fact = &context.Input(i)});
  context.SetOutput(0, SequenceOf(std::move(items)));
}

void SequenceInsertRule(RuleContext& context) {
  context.Equate(In(0), In(1));
  const Fact& sequence = context.Input(0);
  if (const std::optional<std::int64_t> index = RequirePosition(context, 2, sequence.length)) {
    std::vector<Operand> items = sequence.parts;
    items.insert(items.begin() + *index, {.fact = &context.Input(1)});
    context.SetOutput(0, SequenceOf(std::move(items)));
    return;
  }
  const Shape& added = context.InputShape(1);
  context.SetOutput(0, SequenceOf(sequence.length == 0 ? added : Join(sequence.shape, added),
                                  sequence.length + 1));
}

void SequenceEraseRule(RuleContext& context) {
  const Fact& sequence = context.Input(0);
  if (const std::optional<std::int64_t> index = RequirePosition(context, 1, sequence.length - 1)) {
    std::vector<Operand> items = sequence.parts;
    items.erase(items.begin() + *index);
    context.SetOutput(0, SequenceOf(std::move(items)));
    return;
  }
  context.SetOutput(0, SequenceOf(sequence.shape, sequence.length - 1));
}

void SequenceAtRule(RuleContext& context) {
  context.Equate(In(0), Out(0));
  const Fact& sequence = context.Input(0);
  const std::optional<std::int64_t> index = RequirePosition(context, 1, sequence.length - 1);
  context.GiveUp("the tensors of the sequence differ, or are not known");
  context.SetOutput(0, index ? *sequence.parts[*index].fact : Fact{.shape = sequence.shape});
}

void SequenceLengthRule(RuleContext& context) {
  Dim length = context.Input(0).length;
  if (!length.known()) length = context.DataDependent("sequence_length", 0, {});
  context.SetOutput(0, {.shape = Shape::Scalar(), .contents = {.elements = {length}}});
}

Fact SplitBySizes(RuleContext& context, const Shape& shape, int axis, const Dims& sizes) {
  Dim total = 0;
  std::vector<Operand> items;
  for (const Dim size : sizes) {
    context.Require(Ge(size, 0), [&] {
      return Failure{&checks::kInvalidOperand, fmt::format("`split` has the size {}", size),
                     "use sizes of 0 or more"};
    });
    total = total + size;
    items.push_back({.fact = context.Intern({.shape = shape.With(axis, size)})});
  }
  RequireEqual(context, total, shape[axis], "the sum of `split` and the size of the axis");
  return SequenceOf(std::move(items));
}

Fact SplitIntoChunks(RuleContext& context, const Shape& shape, int axis, Dim chunk) {
  context.Require(Ge(chunk, 1), [&] {
    return Failure{&checks::kInvalidOperand, fmt::format("`split` is {}", chunk),
                   "split into chunks of at least 1"};
  });
  const Dim count = CeilDiv(shape[axis], chunk);
  const std::int64_t listed = count.constant().value_or(0);
  if (listed >= 1 && listed <= kMaxListedItems) {
    Dims sizes(listed, chunk);
    sizes.back() = shape[axis] - (chunk * (listed - 1));
    return SplitBySizes(context, shape, axis, sizes);
  }
  const bool even = Prove(Eq(Mod(shape[axis], chunk), 0)) == Truth::kYes;
  return SequenceOf(shape.With(axis, even ? chunk : Dim()), count);
}

void SplitToSequenceRule(RuleContext& context) {
  context.Equate(In(0), Out(0));
  const Shape& shape = context.InputShape(0);
  if (!shape.ranked()) return;
  const int axis = NormalizeAxis(context.Int("axis", 0), shape.rank());
  if (!context.Has(In(1))) {
    Dims item = shape.With(axis, 1).dims();
    if (context.Int("keepdims", 1) == 0) item.erase(item.begin() + axis);
    context.SetOutput(0, SequenceOf(item, shape[axis]));
    return;
  }
  RequireRankBetween(context, 1, 0, 1);
  const Shape& split = context.InputShape(1);
  const std::optional<Dims> sizes = InputDims(context, 1);
  Fact sequence = SequenceOf(shape.With(axis, Dim()), split[0]);
  if (sizes) {
    sequence = split.rank() == 0 ? SplitIntoChunks(context, shape, axis, sizes->front())
                                 : SplitBySizes(context, shape, axis, *sizes);
  }
  // The spec ignores `keepdims` here, and ONNX Runtime does not where `split` is a scalar.
  if (context.Int("keepdims", 1) == 0 && split.rank() == 0)
    sequence = SequenceOf({}, sequence.length);
  context.SetOutput(0, std::move(sequence));
}

void ConcatFromSequenceRule(RuleContext& context) {
  context.Equate(In(0), Out(0));
  const Fact& sequence = context.Input(0);
  context.Require(Ge(sequence.length, 1), [] {
    return Failure{&checks::kInvalidOperand, "the sequence is empty",
                   "put at least one tensor in it"};
  });
  if (!sequence.shape.ranked()) return;
  const bool stack = context.Int("new_axis", 0) != 0;
  const int rank = sequence.shape.rank();
  const int axis = NormalizeAxis(context.RequiredInt("axis"), stack ? rank + 1 : rank);
  Dims dims = sequence.shape.dims();
  Dim total = 0;
  std::vector<const Shape*> items;
  items.reserve(sequence.parts.size());
  for (const Operand& item : sequence.parts) {
    total = total + item.fact->shape[axis];
    items.push_back(&item.fact->shape);
  }
  for (int other = 0; other < rank && !items.empty(); ++other) {
    if (stack) {
      for (const Shape* item : items) {
        dims[other] = RequireEqual(context, dims[other], (*item)[other],
                                   fmt::format("the tensors' sizes on axis {}", other));
      }
    } else if (other != axis) {
      dims[other] = SharedSizeOfJoined(context, items, other, "tensor");
    }
  }
  const Dim length =
      sequence.length.known() ? sequence.length : context.DataDependent("sequence_length", 1, {});
  if (stack) {
    dims.insert(dims.begin() + axis, length);
  } else {
    dims[axis] = ItemsListed(sequence) ? total : dims[axis] * length;
  }
  context.GiveUp("the tensors of the sequence differ, or are not known");
  context.SetShape(0, std::move(dims));
}

}  // namespace

void AddSequenceRules(RuleRegistry& registry) {
  registry.Add("", {"SequenceEmpty"}, SequenceEmptyRule);
  registry.Add("", {"SequenceConstruct"}, SequenceConstructRule);
  registry.Add("", {"SequenceInsert"}, SequenceInsertRule);
  registry.Add("", {"SequenceErase"}, SequenceEraseRule);
  registry.Add("", {"SequenceAt"}, SequenceAtRule);
  registry.Add("", {"SequenceLength"}, SequenceLengthRule);
  registry.Add("", {"SplitToSequence"}, SplitToSequenceRule);
  registry.Add("", {"ConcatFromSequence"}, ConcatFromSequenceRule);
}

}  // namespace bbc::core
