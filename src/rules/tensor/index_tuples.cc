// GatherND and ScatterND, whose indices are tuples along their last axis.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/families.h"
#include "rules/tensor/indices.h"
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

// Exporters join the tuples from one tensor for each axis, and only those have extremes of their
// own. Unknown where the indices were made in another way.
Extremes ExtremesOfJoinedColumn(RuleContext& context, int column, int length) {
  const Model& model = context.model();
  const NodeId producer = context.ProducerOf(1);
  if (!producer || model.OpOf(producer).name != "Concat" || !model.OpOf(producer).domain.empty()) {
    return {};
  }
  const auto& columns = model.nodes[producer].inputs;
  const auto is_column = [&](ValueId value) { return context.FactOf(value).shape[-1] == 1; };
  if (std::ssize(columns) != length || !std::ranges::all_of(columns, is_column)) return {};
  const Extremes extremes = ExtremesOf(context.FactOf(columns[column]).contents);
  return {.least = Simplify(extremes.least), .greatest = Simplify(extremes.greatest)};
}

Extremes ExtremesOfColumn(RuleContext& context, int column, int length) {
  const Contents& indices = KnownContents(context, 1);
  if (length == 1 || indices.uniform) return ExtremesOf(indices);
  if (indices.elements.empty()) return ExtremesOfJoinedColumn(context, column, length);
  std::vector<Element> elements;
  for (std::size_t i = column; i < indices.elements.size(); i += length) {
    elements.push_back(indices.elements[i]);
  }
  return ExtremesOf(Listed(std::move(elements)));
}

// The tuples index the axes of input 0 from `first_axis` on.
void CheckIndexTuples(RuleContext& context, int first_axis, int length, const Shape& users) {
  if (const Dim size = context.InputShape(0)[first_axis]; length == 1) {
    context.UseAsIndices(1, -size, size - 1);
  }
  for (int column = 0; column < length; ++column) {
    RequireIndicesWithin(context, ExtremesOfColumn(context, column, length), users,
                         first_axis + column);
  }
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
    return Failure{&checks::kShapeMismatch,
                   fmt::format("each index names {} axes, but the data has only {} to index",
                               indices[-1], data.rank() - batch_dims),
                   "the last axis of the indices holds one index: add it with Unsqueeze"};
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
  // ONNX asks for equal batch dims, but ONNX Runtime only that each batch gets as many tuples.
  const Dim batches = Product(std::span<const Dim>(context.InputShape(0).dims()).first(batch_dims));
  const Dim tuples = context.InputShape(1).With(-1, 1).ElementCount();
  const Cond whole_batches =
      IsMultipleOf(tuples, batches) ? Cond(true) : Eq(Mod(tuples, Max(batches, 1)), 0);
  context.Require(Or(whole_batches, IsEmpty(selection.shape)), [&] {
    return Failure{
        &checks::kShapeMismatch,
        fmt::format("the data has {} batches, but there are {} index tuples", batches, tuples),
        "give both operands the same leading sizes, or correct `batch_dims`"};
  });
  CheckIndexTuples(context, static_cast<int>(batch_dims), selection.length, selection.shape);
  SetTensor(
      context, 0, selection.shape,
      batch_dims == 0 ? GatheredAt(context, SelectedPositions(context, selection)) : Contents());
}

void ScatterNDRule(RuleContext& context) {
  const TupleSelection selection = SelectByTuples(context, 0);
  RequireSameShape(context, selection.shape, context.InputShape(2),
                   "the indexed slices and the updates");
  CheckIndexTuples(context, 0, selection.length, context.InputShape(1));
  SetTensor(context, 0, context.InputShape(0),
            ScatteredAt(context, SelectedPositions(context, selection)));
}

}  // namespace

void AddIndexTupleRules(RuleRegistry& registry) {
  registry.Add("", {"GatherND"}, GatherNDRule);
  registry.Add("", {"ScatterND"}, ScatterNDRule);
}

}  // namespace bbc::core::tensor_rules
