// Operands that spell out sizes which the op can work out by itself.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "rewrite/patterns.h"
#include "rewrite/patterns/reshaping.h"
#include "rewrite/sizes/size_builder.h"

namespace bbc::core::rewrite {
namespace {

// `node` with the cheapest of `lists` as an input, if that is a constant or saves more than
// `most` nodes.
Outcome WithCheapestList(const Site& site, const NewNode& node, int input,
                         const std::vector<Dims>& lists, int most = 0) {
  Outcome best;
  for (const Dims& list : lists) {
    const bool is_constant = Shape(list).Static().has_value();
    for (const auto from : {SizeBuilder::From::kShapes, SizeBuilder::From::kSizes}) {
      Patch patch = site.NewPatch();
      NewNode changed = node;
      changed.inputs[input] = SizeBuilder(site, patch, from).Build(list, false);
      if (!changed.inputs[input] || changed.inputs[input] == site.In(input)) continue;
      patch = site.Giving(std::move(changed), std::move(patch));
      if (is_constant) return patch;
      if (const int gain = site.Gain(patch); gain > most) {
        most = gain;
        best = std::move(patch);
      }
    }
  }
  return best;
}

// `sizes` with a 0 for each size that the input has at the same axis.
Dims WithCopies(Dims sizes, const Shape& input) {
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (!sizes[axis].constant() && Same(sizes[axis], input[axis])) sizes[axis] = 0;
  }
  return sizes;
}

// ONNX Runtime's optimiser writes -1 for a lone computed size, which fails beside an empty axis.
bool InvitesAmbiguity(const Dims& target, const Shape& input) {
  if (std::ranges::count_if(target, [](Dim size) { return !size.constant(); }) != 1 ||
      std::ranges::count(target, Dim(-1)) > 0) {
    return false;
  }
  for (int axis = 0; axis < std::ssize(target); ++axis) {
    if (target[axis] == 0 && !Proven(Ge(input[axis], 1))) return true;
  }
  return false;
}

Dims WithoutCopies(Dims target, const Shape& input) {
  for (int axis = 0; axis < std::ssize(target); ++axis) {
    if (target[axis] == 0) target[axis] = input[axis];
  }
  return target;
}

// Targets that give `output` where a 0 copies.
void AddTargetsFor(const Shape& input, const Shape& output, std::vector<Dims>& targets) {
  std::vector<int> maybe_zero;
  for (int axis = 0; axis < output.rank(); ++axis) {
    if (!Proven(Ge(output[axis], 1))) maybe_zero.push_back(axis);
  }
  const auto is_copy = [&](int axis) { return Same(output[axis], input[axis]); };
  const Dims copying = WithCopies(output.dims(), input);
  if (std::ranges::all_of(maybe_zero, is_copy)) {
    targets.insert(targets.end(), {output.dims(), copying});
  }
  for (int axis = 0; axis < output.rank(); ++axis) {
    if (copying[axis].constant() || (!maybe_zero.empty() && maybe_zero != std::vector{axis})) {
      continue;
    }
    targets.push_back(Shape(copying).With(axis, -1).dims());
  }
}

}  // namespace

Outcome ReshapeTarget(const Site& site) {
  if (site.IsConstant(site.In(1))) return {};
  const Shape& input = site.ShapeOf(site.In(0));
  const Shape& output = site.ShapeOf(site.Out());
  std::vector<Dims> targets;
  if (const std::optional<Ints> numbers = ConstantTarget(input, output)) {
    targets.push_back(Shape::Of(*numbers).dims());
  }
  const std::optional<Dims> written = site.Elements(site.In(1));
  int least_gain = 1;
  if (written && site.Int("allowzero", 0) == 0) {
    targets.push_back(WithCopies(*written, input));
    // Other rewrites may have made it so. To mend that is worth a node or two.
    if (InvitesAmbiguity(*written, input)) {
      targets.push_back(WithoutCopies(*written, input));
      least_gain = std::numeric_limits<int>::min() + 1;
    }
  }
  if (output.ranked()) AddTargetsFor(input, output, targets);
  std::erase_if(targets, [&](const Dims& each) { return InvitesAmbiguity(each, input); });
  Outcome outcome =
      WithCheapestList(site, ReshapeOf(site, site.In(0), site.In(1)), 1, targets, least_gain - 1);
  if (std::holds_alternative<Patch>(outcome)) return outcome;
  return Missed{"no constant target is right at every size"};
}

Outcome ExpandTarget(const Site& site) {
  const Shape& input = site.ShapeOf(site.In(0));
  const Shape& output = site.ShapeOf(site.Out());
  if (site.IsConstant(site.In(1)) || !input.ranked() || !output.ranked()) return {};
  Dims least = output.dims();
  for (int back = 1; back <= std::min(input.rank(), output.rank()); ++back) {
    if (Same(input[-back], output[-back])) least[output.rank() - back] = 1;
  }
  // Where the input's size may be 1 or that of the result, the result's is right for both.
  return WithCheapestList(site, site.Copy(), 1, {least, output.dims()});
}

Outcome SliceToEnd(const Site& site) {
  constexpr int kInputsSince = 10;
  constexpr std::int64_t kPastAnyEnd = std::numeric_limits<std::int64_t>::max();
  if (site.IsConstant(site.In(2)) || site.TypeOf(site.In(2)) != ElementType::kI64) return {};
  std::optional<Dims> ends = site.Elements(site.In(2));
  const auto axes = site.List("axes", 3, kInputsSince);
  const auto steps = site.List("steps", 4, kInputsSince);
  if (!ends || !axes || !steps || (!axes->empty() && axes->size() != ends->size()) ||
      std::ranges::any_of(*steps, [](std::int64_t step) { return step != 1; })) {
    return {};
  }
  for (int i = 0; i < std::ssize(*ends); ++i) {
    Dim& end = (*ends)[i];
    const Dim past = end - site.ShapeOf(site.In(0))[axes->empty() ? i : (*axes)[i]];
    if (end.constant() || !past.known()) continue;
    if (Proven(Ge(past, 0))) {
      end = kPastAnyEnd;
    } else if (past.constant() && Proven(Ge(end, 0))) {
      end = past;
    }
  }
  return Shape(*ends).Static() ? WithCheapestList(site, site.Copy(), 2, {*ends}) : Outcome();
}

}  // namespace bbc::core::rewrite
