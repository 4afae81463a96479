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

// A tensor in chunks of unlisted number has two parts: any chunk but the last, and the last.
bool IsChunked(const Fact& sequence) {
  return sequence.parts.size() == 2 && !ItemsListed(sequence);
}

Shape ChunkAt(const Fact& sequence, Dim position) {
  const Shape& full = sequence.parts[0].fact->shape;
  const Shape& last = sequence.parts[1].fact->shape;
  Dim later;  // How many chunks follow it.
  if (Prove(Ge(position, 0)) == Truth::kYes) later = sequence.length - 1 - position;
  if (Prove(Lt(position, 0)) == Truth::kYes) later = -1 - position;
  if (later == 0) return last;
  Shape shape = full;
  for (int axis = 0; axis < full.rank(); ++axis) {
    if (full[axis] != last[axis])
      shape = shape.With(axis, Min(full[axis], last[axis] + (full[axis] * later)));
  }
  return shape;
}

// Requires the position in input `input` to lie within -length..last. Gives it, if it is known.
std::optional<std::int64_t> RequirePosition(RuleContext& context, int input, Dim last) {
  const Dim length = context.Input(0).length;
  const Dim position = context.Has(In(input)) ? InputScalar(context, input) : last;
  context.Require(Ge(last, 0), [] {
    return Failure{&checks::kIndexOutOfRange, "the sequence is empty",
                   "put at least one tensor in it"};
  });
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
  if (IsChunked(sequence)) return context.SetShape(0, ChunkAt(sequence, InputScalar(context, 1)));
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
  if (Prove(Eq(Mod(shape[axis], chunk), 0)) == Truth::kYes)
    return SequenceOf(shape.With(axis, chunk), count);
  Fact sequence = SequenceOf(shape.With(axis, Dim()), count);
  for (const Dim size : {chunk, shape[axis] - (chunk * (count - 1))}) {
    sequence.parts.push_back({.fact = context.Intern({.shape = shape.With(axis, size)})});
  }
  return sequence;
}

// ONNX Runtime drops the axis here too, which exporters rely on, although the spec ignores
// `keepdims`.
Fact SplitDroppingAxis(RuleContext& context, const Shape& shape, int axis, Dim chunk) {
  Dims item = shape.dims();
  item.erase(item.begin() + axis);
  context.Require(Or(Or(Eq(chunk, 1), Le(shape[axis], 1)), Eq(Product(item), 0)), [&] {
    return Failure{&checks::kShapeMismatch,
                   fmt::format("`keepdims` is 0, and chunks of {} cannot lose their axis", chunk),
                   "set `keepdims` to 1, or split into chunks of 1"};
  });
  return SequenceOf(item, CeilDiv(shape[axis], chunk));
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
  if (context.Int("keepdims", 1) == 0 && split.rank() == 0) {
    sequence = split.ranked() ? SplitDroppingAxis(context, shape, axis, InputScalar(context, 1))
                              : SequenceOf({}, Dim());
  }
  context.SetOutput(0, std::move(sequence));
}

// Runtimes pass over empty tensors.
void RequireOneRank(RuleContext& context, const Fact& sequence) {
  for (std::size_t i = 1; i < sequence.parts.size(); ++i) {
    const Shape& first = sequence.parts[0].fact->shape;
    const Shape& other = sequence.parts[i].fact->shape;
    if (first.rank() == other.rank()) continue;
    context.Require(Eq(first.ElementCount() * other.ElementCount(), 0), [&] {
      return Failure{
          &checks::kRankMismatch,
          fmt::format("tensor 0 has the shape {}, and tensor {} has {}", first, i, other),
          "give all tensors of the sequence one rank"};
    });
  }
}

// `axis` is that of the items along which they are joined, or -1 if they are stacked.
Dims JoinedChunks(RuleContext& context, const Fact& sequence, int axis) {
  const Shape& full = sequence.parts[0].fact->shape;
  const Shape& last = sequence.parts[1].fact->shape;
  Dims dims = ChunkAt(sequence, 0).dims();
  for (int each = 0; each < full.rank(); ++each) {
    if (each == axis) {
      dims[each] = (full[each] * (sequence.length - 1)) + last[each];
    } else if (full[each] != last[each]) {
      const Cond passed_over = Or(Eq(sequence.length, 1), Eq(full.ElementCount(), 0));
      context.Require(Or(Eq(full[each], last[each]), passed_over), [&] {
        return Failure{
            &checks::kShapeMismatch,
            fmt::format("the last chunk has the shape {}, and the others have {}", last, full),
            "pad the tensor to a multiple of the chunk size before it is split"};
      });
    }
  }
  return dims;
}

Dims JoinedItems(RuleContext& context, const Fact& sequence, int axis, Dim length) {
  Dims dims = sequence.shape.dims();
  Dim total = 0;
  std::vector<const Shape*> items;
  items.reserve(sequence.parts.size());
  for (const Operand& item : sequence.parts) {
    total = total + item.fact->shape[axis];
    items.push_back(&item.fact->shape);
  }
  for (int other = 0; other < sequence.shape.rank() && !items.empty(); ++other) {
    if (axis < 0) {
      for (const Shape* item : items) {
        dims[other] = RequireEqual(context, dims[other], (*item)[other],
                                   fmt::format("the tensors' sizes on axis {}", other));
      }
    } else if (other != axis) {
      dims[other] = SharedSizeOfJoined(context, items, other, "tensor");
    }
  }
  if (axis >= 0) dims[axis] = ItemsListed(sequence) ? total : dims[axis] * length;
  return dims;
}

void ConcatFromSequenceRule(RuleContext& context) {
  context.Equate(In(0), Out(0));
  const Fact& sequence = context.Input(0);
  context.Require(Ge(sequence.length, 1), [] {
    return Failure{&checks::kInvalidOperand, "the sequence is empty",
                   "put at least one tensor in it"};
  });
  RequireOneRank(context, sequence);
  if (!sequence.shape.ranked()) return;
  const bool stack = context.Int("new_axis", 0) != 0;
  const int rank = sequence.shape.rank();
  const int axis = NormalizeAxis(context.RequiredInt("axis"), stack ? rank + 1 : rank);
  const Dim length =
      sequence.length.known() ? sequence.length : context.DataDependent("sequence_length", 1, {});
  const int joined = stack ? -1 : axis;
  Dims dims = IsChunked(sequence) ? JoinedChunks(context, sequence, joined)
                                  : JoinedItems(context, sequence, joined, length);
  if (stack) dims.insert(dims.begin() + axis, length);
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
