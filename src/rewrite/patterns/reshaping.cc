#include "rewrite/patterns/reshaping.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace bbc::core::rewrite {
namespace {

Ints FirstAxes(std::size_t count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

bool CountFromFront(Ints& axes, int rank) {
  for (std::int64_t& axis : axes) {
    if (axis < 0) axis += rank;
  }
  return std::ranges::all_of(axes, [&](std::int64_t axis) { return axis >= 0 && axis < rank; });
}

}  // namespace

std::optional<Ints> ConstantTarget(const Shape& from, const Shape& to) {
  if (!to.ranked()) return std::nullopt;
  Ints target;
  bool may_be_empty = false;
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (const std::int64_t size = to[axis].constant().value_or(0); size > 0) {
      target.push_back(size);
    } else if (Same(to[axis], from[axis])) {
      target.push_back(0);
      may_be_empty = may_be_empty || !Proven(Ge(to[axis], 1));
    } else {
      target.push_back(-1);
    }
  }
  const auto inferred = std::ranges::count(target, -1);
  // Beside a 0, any size would do for the -1.
  return inferred == 0 || (inferred == 1 && !may_be_empty) ? std::optional(target) : std::nullopt;
}

NewNode ReshapeOf(const Site& site, ValueId data, ValueId target) {
  NewNode node{.op = "Reshape", .inputs = {data, target}, .like = site.id()};
  for (const Attribute& attribute : site.node().attributes) node.without.push_back(attribute.name);
  return node;
}

std::optional<Ints> PermutationOf(const Site& transpose) {
  const Shape& input = transpose.ShapeOf(transpose.In(0));
  Ints order = transpose.IntList("perm");
  if (order.empty()) {
    if (!input.ranked()) return std::nullopt;
    order = FirstAxes(input.rank());
    std::ranges::reverse(order);
  }
  const bool fits = !input.ranked() || input.rank() == std::ssize(order);
  return fits && std::ranges::is_permutation(order, FirstAxes(order.size())) ? std::optional(order)
                                                                             : std::nullopt;
}

std::optional<Slices> SlicesOf(const Site& slice) {
  constexpr int kInputsSince = 10;
  const auto starts = slice.List("starts", 1, kInputsSince);
  const auto ends = slice.List("ends", 2, kInputsSince);
  const auto axes = slice.List("axes", 3, kInputsSince);
  const auto steps = slice.List("steps", 4, kInputsSince);
  if (!starts || !ends || !axes || !steps) return std::nullopt;
  const std::size_t count = starts->size();
  Slices slices{.starts = *starts,
                .ends = *ends,
                .axes = axes->empty() ? FirstAxes(count) : *axes,
                .steps = steps->empty() ? Ints(count, 1) : *steps};
  const bool fits =
      ends->size() == count && slices.axes.size() == count && slices.steps.size() == count;
  return fits && CountFromFront(slices.axes, slice.ShapeOf(slice.In(0)).rank())
             ? std::optional(slices)
             : std::nullopt;
}

std::optional<Ints> PadsOf(const Site& pad) {
  constexpr int kInputsSince = 11;
  std::optional<Ints> written = pad.List("pads", 1, kInputsSince);
  if (!written || !pad.In(3)) return written;
  const int rank = pad.ShapeOf(pad.In(0)).rank();
  std::optional<Ints> axes = pad.List("axes", 3, kInputsSince);
  if (!axes || !CountFromFront(*axes, rank) || written->size() != 2 * axes->size()) {
    return std::nullopt;
  }
  Ints pads(std::size_t{2} * rank);
  for (std::size_t i = 0; i < axes->size(); ++i) {
    pads[(*axes)[i]] = (*written)[i];
    pads[rank + (*axes)[i]] = (*written)[axes->size() + i];
  }
  return pads;
}

}  // namespace bbc::core::rewrite
