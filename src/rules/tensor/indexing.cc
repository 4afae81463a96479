// Ops that read or write elements at given indices.

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

// Requires that an axis of input 0 has at least `needed` elements for `index`, which is used
// unless a tensor of shape `users` is empty.
void RequireRoomFor(RuleContext& context, Dim index, Dim needed, const Shape& users, int axis) {
  const Dim size = context.InputShape(0)[axis];
  Cond condition = Le(needed, size);
  if (!condition.known() || condition.is_true() || !users.ranked()) return;
  for (const Dim count : users.dims()) {
    // Where there are as many indices as they need room, having none is no special case.
    if (!Proven(Le(needed, count))) condition = Or(condition, Eq(count, 0));
  }
  context.Require(condition, [&] {
    return FailureOf(
        checks::kIndexOutOfRange,
        fmt::format("index {} is outside axis {}, which has size {}", index, axis, size));
  });
}

void RequireIndicesWithin(RuleContext& context, const Extremes& indices, const Shape& users,
                          int axis) {
  RequireRoomFor(context, indices.greatest, indices.greatest + 1, users, axis);
  RequireRoomFor(context, indices.least, -indices.least, users, axis);
}

// Input 1 holds indices into one axis of input 0.
void CheckAxisIndices(RuleContext& context, int axis) {
  RequireIndicesWithin(context, ExtremesOf(KnownContents(context, 1)), context.InputShape(1), axis);
}

// Input 1 holds tuples of `length` indices into the axes of input 0 from `first_axis` on.
void CheckIndexTuples(RuleContext& context, int first_axis, int length, const Shape& users) {
  const Contents& indices = KnownContents(context, 1);
  for (int column = 0; column < length; ++column) {
    std::vector<Element> elements;
    for (std::size_t i = column; i < indices.elements.size(); i += length) {
      elements.push_back(indices.elements[i]);
    }
    const bool whole = length == 1 || indices.uniform;
    RequireIndicesWithin(context, ExtremesOf(whole ? indices : Listed(std::move(elements))), users,
                         first_axis + column);
  }
}

// Where an index leads on an axis of `size` elements, if it is a valid constant.
std::optional<std::int64_t> ResolveIndex(const Element& index, std::int64_t size) {
  const std::optional<std::int64_t> value = AsDim(index).constant();
  if (!value || *value < -size || *value >= size) return std::nullopt;
  return *value < 0 ? *value + size : *value;
}

Contents GatheredContents(const RuleContext& context, int axis, const Shape& result) {
  if (!MayBeKnown(context, 0) || !MayBeKnown(context, 1)) return {};
  const Contents& source = KnownContents(context, 0);
  const std::optional<View> view = View::Of(context.InputShape(0));
  const std::optional<std::int64_t> count = EvaluatedCount(result);
  const std::optional<std::int64_t> picks = EvaluatedCount(context.InputShape(1));
  if (!view || !count || !picks) return Uniform(CommonElement(source));
  const Contents& indices = KnownContents(context, 1);
  const std::int64_t size = view->sizes[axis];
  const std::int64_t run = view->strides[axis];
  std::vector<Element> elements;
  elements.reserve(*count);
  for (std::int64_t i = 0; i < *count; ++i) {
    const std::int64_t row = i / run / *picks;
    const auto index = ResolveIndex(ElementAt(indices, i / run % *picks), size);
    elements.push_back(index ? ElementAt(source, (((row * size) + *index) * run) + (i % run))
                             : Element());
  }
  return Listed(std::move(elements));
}

void GatherRule(RuleContext& context) {
  const Shape& data = context.InputShape(0);
  const Shape& indices = context.InputShape(1);
  if (!data.ranked()) return KeepShape(context);
  const int axis = NormalizeAxis(context.Int("axis", 0), data.rank());
  if (!indices.ranked()) return context.SetShape(0, Shape());
  CheckAxisIndices(context, axis);
  Dims dims = data.dims();
  dims.insert(dims.erase(dims.begin() + axis), indices.dims().begin(), indices.dims().end());
  const Shape result = std::move(dims);
  SetTensor(context, 0, result, GatheredContents(context, axis, result));
}

// For ops with an index for each element. Gives the shape of the indices.
Shape CheckElementIndices(RuleContext& context) {
  const Shape& data = context.InputShape(0);
  if (!data.ranked()) return context.InputShape(1);
  const int indexed = NormalizeAxis(context.Int("axis", 0), data.rank());
  Shape indices = ShapeOfRank(context, 1, data.rank());
  for (int axis = 0; axis < data.rank(); ++axis) {
    if (axis == indexed) continue;
    context.Require(Le(indices[axis], data[axis]), [&] {
      return FailureOf(checks::kShapeMismatch,
                       fmt::format("on axis {} the indices have size {}, but the data only {}",
                                   axis, indices[axis], data[axis]),
                       "the indices may be larger than the data only along `axis`");
    });
  }
  CheckAxisIndices(context, indexed);
  return indices;
}

void GatherElementsRule(RuleContext& context) { context.SetShape(0, CheckElementIndices(context)); }

void CheckScatterReduction(const RuleContext& context) {
  Choice(context, "reduction", {"none", "add", "mul", "max", "min"});
}

void ScatterElementsRule(RuleContext& context) {
  CheckScatterReduction(context);
  RequireSameShape(context, CheckElementIndices(context), context.InputShape(2),
                   "the indices and the updates");
  KeepShape(context);
}

// The shape of the slices that the index tuples of input 1 select, and the length of a tuple.
struct TupleSelection {
  Shape shape;
  int length = 0;
};

TupleSelection SelectByTuples(RuleContext& context, std::int64_t batch_dims) {
  RequireRankBetween(context, 0, 1);
  RequireRankBetween(context, 1, 1);
  const Shape& data = context.InputShape(0);
  const Shape& indices = context.InputShape(1);
  if (!data.ranked() || !indices.ranked()) return {};
  if (batch_dims < 0 || batch_dims >= data.rank() || batch_dims >= indices.rank()) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`batch_dims` is {}, but the operands have ranks {} and {}",
                                  batch_dims, data.rank(), indices.rank()),
                      "set `batch_dims` to at least 0, and below both ranks");
  }
  context.Require(Le(indices[-1], data.rank() - batch_dims), [&] {
    return FailureOf(checks::kShapeMismatch,
                     fmt::format("each index names {} axes, but the data has only {} to index",
                                 indices[-1], data.rank() - batch_dims),
                     "the last axis of the indices holds one index: add it with Unsqueeze");
  });
  const std::optional<std::int64_t> length = indices[-1].constant();
  if (!length) {
    context.GiveUp("the rank follows from the last size of the indices, which is dynamic");
    return {};
  }
  Dims dims(indices.dims().begin(), indices.dims().end() - 1);
  dims.insert(dims.end(), data.dims().begin() + batch_dims + *length, data.dims().end());
  return {.shape = std::move(dims), .length = static_cast<int>(*length)};
}

// The position in input 0 of each selected element, if all are known.
std::optional<Ints> SelectedPositions(const RuleContext& context, const TupleSelection& selection) {
  const std::optional<View> data = View::Of(context.InputShape(0));
  const std::optional<std::int64_t> count = EvaluatedCount(selection.shape);
  if (!data || !count || selection.length == 0 || !MayBeKnown(context, 0)) return std::nullopt;
  const Contents& indices = KnownContents(context, 1);
  const std::int64_t run = data->strides[selection.length - 1];
  Ints positions;
  for (std::int64_t i = 0; i < *count; ++i) {
    std::int64_t position = i % run;
    for (int axis = 0; axis < selection.length; ++axis) {
      const auto index =
          ResolveIndex(ElementAt(indices, (i / run * selection.length) + axis), data->sizes[axis]);
      if (!index) return std::nullopt;
      position += *index * data->strides[axis];
    }
    positions.push_back(position);
  }
  return positions;
}

void GatherNDRule(RuleContext& context) {
  const std::int64_t batch_dims = context.Int("batch_dims", 0);
  const TupleSelection selection = SelectByTuples(context, batch_dims);
  if (!selection.shape.ranked()) return context.SetShape(0, Shape());
  // ONNX asks for equal batch dims, but ONNX Runtime takes any multiple.
  const auto batches = [&](int input) {
    return Product(std::span<const Dim>(context.InputShape(input).dims()).first(batch_dims));
  };
  const Cond whole_batches = IsMultipleOf(batches(1), batches(0))
                                 ? Cond(true)
                                 : Eq(Mod(batches(1), Max(batches(0), 1)), 0);
  context.Require(Or(whole_batches, IsEmpty(selection.shape)), [&] {
    return FailureOf(
        checks::kShapeMismatch,
        fmt::format("the data has {} batches, but the indices have {}", batches(0), batches(1)),
        "give both operands the same leading sizes, or correct `batch_dims`");
  });
  CheckIndexTuples(context, static_cast<int>(batch_dims), selection.length, selection.shape);
  std::vector<Element> elements;
  if (const auto positions = SelectedPositions(context, selection); positions && batch_dims == 0) {
    const Contents& source = KnownContents(context, 0);
    for (const std::int64_t position : *positions) elements.push_back(ElementAt(source, position));
  }
  SetTensor(context, 0, selection.shape, Listed(std::move(elements)));
}

Contents ScatteredContents(const RuleContext& context, const TupleSelection& selection) {
  const std::optional<std::int64_t> count = EvaluatedCount(context.InputShape(0));
  if (!count || context.String("reduction", "none") != "none") return {};
  const std::optional<Ints> positions = SelectedPositions(context, selection);
  if (!positions) return {};
  std::vector<Element> elements;
  elements.reserve(*count);
  for (std::int64_t i = 0; i < *count; ++i) {
    elements.push_back(ElementAt(KnownContents(context, 0), i));
  }
  std::vector<bool> written(*count);
  for (std::int64_t i = 0; i < std::ssize(*positions); ++i) {
    const std::int64_t position = (*positions)[i];
    if (written[position]) return {};  // Which update wins is not defined.
    written[position] = true;
    elements[position] = ElementAt(KnownContents(context, 2), i);
  }
  return Listed(std::move(elements));
}

void ScatterNDRule(RuleContext& context) {
  CheckScatterReduction(context);
  const TupleSelection selection = SelectByTuples(context, 0);
  RequireSameShape(context, selection.shape, context.InputShape(2),
                   "the indexed slices and the updates");
  CheckIndexTuples(context, 0, selection.length, context.InputShape(1));
  SetTensor(context, 0, context.InputShape(0), ScatteredContents(context, selection));
}

void TensorScatterRule(RuleContext& context) {
  Choice(context, "mode", {"linear", "circular"});
  const Shape& cache = context.InputShape(0);
  if (!cache.ranked()) return KeepShape(context);
  const int axis = NormalizeAxis(context.Int("axis", -2), cache.rank());
  if (axis == 0) {
    RuleContext::Fail(checks::kInvalidAttribute, "`axis` is 0, which is the batch",
                      "set `axis` to the axis of the sequence");
  }
  const Shape update = ShapeOfRank(context, 1, cache.rank());
  RequireSameShape(context, cache.With(axis, update[axis]), update,
                   "the written part of the cache and the update");
  context.Require(Le(update[axis], cache[axis]), [&] {
    return FailureOf(checks::kShapeMismatch,
                     fmt::format("the update has {} steps, but the cache holds only {}",
                                 update[axis], cache[axis]),
                     "enlarge the cache");
  });
  RequireEqual(context, cache[0], ShapeOfRank(context, 2, 1)[0],
               "the batch and the number of write indices");
  KeepShape(context);
}

void OneHotRule(RuleContext& context) {
  RequireOneElement(context, 1, "depth");
  context.Require(Eq(ShapeOfRank(context, 2, 1)[0], 2), [&] {
    return FailureOf(checks::kInvalidOperand,
                     fmt::format("`values` has shape {}, not [2]", context.InputShape(2)),
                     "give the value for off, and then the value for on");
  });
  Dim depth = AsDim(Convert(context, CommonElement(KnownContents(context, 1)), ElementType::kI64));
  RequireAtLeast(context, depth, 1, "the depth");
  const Shape& indices = context.InputShape(0);
  if (!indices.ranked()) return KeepShape(context);
  if (!depth.known()) depth = UnreadSize(context, 1, "depth");
  Dims dims = indices.dims();
  dims.insert(dims.begin() + NormalizeAxis(context.Int("axis", -1), indices.rank() + 1), depth);
  context.SetShape(0, std::move(dims));
}

}  // namespace

void AddIndexingRules(RuleRegistry& registry) {
  registry.Add("", {"Gather"}, GatherRule);
  registry.Add("", {"GatherElements"}, GatherElementsRule);
  registry.Add("", {"GatherND"}, GatherNDRule);
  registry.Add("", {"OneHot"}, OneHotRule);
  registry.Add("", {"Scatter", "ScatterElements"}, ScatterElementsRule);
  registry.Add("", {"ScatterND"}, ScatterNDRule);
  registry.Add("", {"TensorScatter"}, TensorScatterRule);
}

}  // namespace bbc::core::tensor_rules
