// Ops that read or write elements at given indices along one axis.

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/families.h"
#include "rules/tensor/indices.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

// Input 1 holds indices into one axis of input 0.
void CheckAxisIndices(RuleContext& context, int axis) {
  const Dim size = context.InputShape(0)[axis];
  context.UseAsIndices(1, -size, size - 1);
  RequireIndicesWithin(context, ExtremesOf(KnownContents(context, 1)), context.InputShape(1), axis);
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
      return Failure{&checks::kShapeMismatch,
                     fmt::format("on axis {} the indices have size {}, but the data only {}", axis,
                                 indices[axis], data[axis]),
                     "the indices may be larger than the data only along `axis`"};
    });
  }
  CheckAxisIndices(context, indexed);
  return indices;
}

// The position in input 0 that each index names, if all are known.
std::optional<Ints> ElementPositions(const RuleContext& context) {
  if (!MayBeKnown(context, 0) || !EvaluatedCount(context.InputShape(1))) return std::nullopt;
  const std::optional<View> data = View::Of(context.InputShape(0));
  std::optional<View> rows = View::Of(context.InputShape(1));
  if (!data || !rows) return std::nullopt;
  const int axis = NormalizeAxis(context.Int("axis", 0), context.InputShape(0).rank());
  const std::int64_t count = rows->sizes.front() * rows->strides.front();
  rows->strides = data->strides;
  rows->strides[axis] = 0;
  const Contents& indices = KnownContents(context, 1);
  Ints positions;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto index = ResolveIndex(ElementAt(indices, i), data->sizes[axis]);
    if (!index) return std::nullopt;
    positions.push_back(rows->PositionOf(i) + (*index * data->strides[axis]));
  }
  return positions;
}

void GatherElementsRule(RuleContext& context) {
  Shape shape = CheckElementIndices(context);
  SetTensor(context, 0, std::move(shape), GatheredAt(context, ElementPositions(context)));
}

void ScatterElementsRule(RuleContext& context) {
  RequireSameShape(context, CheckElementIndices(context), context.InputShape(2),
                   "the indices and the updates");
  SetTensor(context, 0, context.InputShape(0), ScatteredAt(context, ElementPositions(context)));
}

void TensorScatterRule(RuleContext& context) {
  const bool wraps = Choice(context, "mode", {"linear", "circular"}) == "circular";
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
    return Failure{&checks::kShapeMismatch,
                   fmt::format("the update has {} steps, but the cache holds only {}", update[axis],
                               cache[axis]),
                   "enlarge the cache"};
  });
  RequireEqual(context, cache[0], ShapeOfRank(context, 2, 1)[0],
               "the batch and the number of write indices");
  ExpectIndices(context, 2, 0,
                wraps ? std::numeric_limits<std::int64_t>::max() : cache[axis] - update[axis] + 1,
                "the write indices");
  KeepShape(context);
}

void OneHotRule(RuleContext& context) {
  RequireRankBetween(context, 0, 1);
  ExpectScalar(context, 1, "`depth`");
  context.Require(Eq(ShapeOfRank(context, 2, 1)[0], 2), [&] {
    return Failure{&checks::kInvalidOperand,
                   fmt::format("`values` has shape {}, not [2]", context.InputShape(2)),
                   "give the value for off, and then the value for on"};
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
  registry.Add("", {"OneHot"}, OneHotRule);
  registry.Add("", {"Scatter", "ScatterElements"}, ScatterElementsRule);
  registry.Add("", {"TensorScatter"}, TensorScatterRule);
}

}  // namespace bbc::core::tensor_rules
