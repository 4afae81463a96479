// Two nodes in a row that one can stand for.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "rewrite/patterns.h"
#include "rewrite/patterns/reshaping.h"

namespace bbc::core::rewrite {
namespace {

constexpr std::size_t kMaxJoinedOperands = 64;

// Whether the result has the elements of input 0, in the same order.
bool KeepsOrder(const Site& site) {
  if (site.Is(OpProperty::kView)) return true;
  const Shape& input = site.ShapeOf(site.In(0));
  if (site.kind() == "Expand") {
    const Shape& output = site.ShapeOf(site.Out());
    if (!input.ranked() || !output.ranked() || output.rank() < input.rank()) return false;
    Dims padded(output.rank() - input.rank(), 1);
    padded.insert(padded.end(), input.dims().begin(), input.dims().end());
    return Same(Shape(padded), output);
  }
  std::optional<Ints> order = site.kind() == "Transpose" ? PermutationOf(site) : std::nullopt;
  if (!order) return false;
  const auto kept =
      std::ranges::remove_if(*order, [&](std::int64_t axis) { return input[axis] == 1; });
  return std::is_sorted(order->begin(), kept.begin());
}

// The axes at which `longer` has the ones that `shorter` lacks; empty if they differ otherwise.
Ints AddedOnes(const Shape& shorter, const Shape& longer) {
  if (!shorter.ranked()) return {};
  Ints axes;
  int matched = 0;
  for (int axis = 0; axis < longer.rank(); ++axis) {
    if (Same(longer[axis], shorter[matched])) {
      ++matched;
    } else if (longer[axis] == 1) {
      axes.push_back(axis);
    } else {
      return {};
    }
  }
  return matched == shorter.rank() ? axes : Ints();
}

// The site's result as one view of `source`.
Outcome AsViewOf(const Site& site, ValueId source) {
  constexpr int kAxesAsInputSince = 13;
  const Shape& from = site.ShapeOf(source);
  const Shape& to = site.ShapeOf(site.Out());
  if (Same(from, to)) return site.Giving(source);
  Patch patch = site.NewPatch();
  const bool grows = to.rank() > from.rank();
  const Ints axes = grows ? AddedOnes(from, to) : AddedOnes(to, from);
  const std::string_view op = grows ? "Unsqueeze" : "Squeeze";
  const std::optional<Ints> target = ConstantTarget(from, to);
  if (!axes.empty() && (site.kind() != "Reshape" || !target) &&
      site.CanAdd(op, site.TypeOf(source))) {
    NewNode node = ReshapeOf(site, source, {});
    node.op = op;
    node.inputs = {source};
    if (site.opset() >= kAxesAsInputSince) {
      node.inputs.push_back(patch.AddList(axes));
    } else {
      node.attributes.push_back({.name = "axes", .values = axes});
    }
    return site.Giving(std::move(node), std::move(patch));
  }
  if (!target) return {};
  const ValueId list = patch.AddList(*target);
  return site.Giving(ReshapeOf(site, source, list), std::move(patch));
}

// Whether a Reshape's target means the same for any operand with as many elements.
bool CopiesNoSize(const Site& reshape) {
  const std::optional<Dims> target = reshape.Elements(reshape.In(1));
  if (!target) return false;
  const auto is_nonzero = [](Dim size) { return Proven(Ne(size, 0)); };
  // ONNX Runtime works out a -1 beside a 0 from the operand's other sizes.
  const auto is_given = [](Dim size) { return Proven(Ge(size, 0)); };
  return std::ranges::all_of(*target, is_nonzero) ||
         (reshape.Int("allowzero", 0) != 0 && std::ranges::all_of(*target, is_given));
}

// Where in `fine` each axis of `merged` starts, and then the end. Empty unless each axis of
// `merged` is a run of those of `fine`.
Ints RunsOf(const Shape& fine, const Shape& merged) {
  Ints starts = {0};
  for (const Dim size : merged.dims()) {
    std::int64_t end = starts.back();
    Dim product = fine[end++];
    while (end < fine.rank() && !Same(product, size)) product = product * fine[end++];
    if (!Same(product, size)) return {};
    starts.push_back(end);
  }
  return starts.back() == fine.rank() ? starts : Ints();
}

bool IsPlainNumber(ElementType type) {
  return type == ElementType::kBool || (IsInteger(type) && BitWidth(type) >= 8) ||
         type == ElementType::kF32 || type == ElementType::kF64 || type == ElementType::kF16;
}

// Whether `wide` holds each value of `narrow`, and so casts it as `narrow` would.
bool Widens(ElementType narrow, ElementType wide) {
  if (narrow == ElementType::kBool) return true;
  if (BitWidth(wide) <= BitWidth(narrow)) return false;
  if (IsFloat(narrow)) return IsFloat(wide);
  return IsInteger(wide) && (IsSigned(wide) || !IsSigned(narrow));
}

// Whether the result of a broadcasting node keeps its shape if one input becomes `source`.
bool OthersMakeUp(const Site& site, int input, ValueId source) {
  const Shape& result = site.ShapeOf(site.Out());
  const Shape& small = site.ShapeOf(source);
  if (!result.ranked() || !small.ranked()) return false;
  for (int back = 1; back <= result.rank(); ++back) {
    bool given = Same(small[-back], result[-back]);
    for (int other = 0; other < site.input_count() && !given; ++other) {
      given = other != input && Same(site.ShapeOf(site.In(other))[-back], result[-back]);
    }
    if (!given) return false;
  }
  return true;
}

}  // namespace

Outcome ViewChain(const Site& site) {
  const std::optional<Site> inner = site.Producer(0);
  if (!inner || inner->IsQuantized() || !KeepsOrder(*inner) || !KeepsOrder(site)) return {};
  const ValueId source = inner->In(0);
  if (Same(site.ShapeOf(source), site.ShapeOf(site.Out()))) return site.Giving(source);
  // If others read the inner one it stays, and only a Reshape gains by passing it over.
  if (!site.SoleProducer(0) && site.kind() != "Reshape") return {};
  Outcome outcome = AsViewOf(site, source);
  if (std::holds_alternative<Patch>(outcome) || site.kind() != "Reshape" || !CopiesNoSize(site)) {
    return outcome;
  }
  NewNode node = site.Copy();
  node.inputs[0] = source;
  return site.Giving(std::move(node));
}

Outcome TransposeChain(const Site& site) {
  std::optional<Ints> order = PermutationOf(site);
  if (!order) return {};
  if (std::ranges::is_sorted(*order) ||
      (KeepsOrder(site) && Same(site.ShapeOf(site.In(0)), site.ShapeOf(site.Out())))) {
    return site.Giving(site.In(0));
  }
  const std::optional<Site> inner = site.Producer(0);
  if (!inner || inner->kind() != "Transpose") return {};
  const std::optional<Ints> first = PermutationOf(*inner);
  if (!first || first->size() != order->size()) return {};
  for (std::int64_t& axis : *order) axis = (*first)[axis];
  return site.Giving({.op = "Transpose",
                      .inputs = {inner->In(0)},
                      .attributes = {{.name = "perm", .values = *order}},
                      .like = site.id()});
}

Outcome TransposeBetweenViews(const Site& site) {
  const std::optional<Site> transpose = site.SoleProducer(0);
  if (!transpose || transpose->kind() != "Transpose") return {};
  const std::optional<Site> view = transpose->Producer(0);
  const std::optional<Ints> coarse = PermutationOf(*transpose);
  if (!coarse || !view || !view->Is(OpProperty::kView) || view->IsQuantized()) return {};
  const Shape& source = site.ShapeOf(view->In(0));
  const Ints starts = RunsOf(source, site.ShapeOf(view->Out()));
  if (starts.size() != coarse->size() + 1 || coarse->empty()) return {};
  Ints order;
  Dims sizes;
  for (const std::int64_t run : *coarse) {
    for (std::int64_t axis = starts[run]; axis < starts[run + 1]; ++axis) {
      order.push_back(axis);
      sizes.push_back(source[axis]);
    }
  }
  if (!Same(Shape(sizes), site.ShapeOf(site.Out()))) return {};
  return site.Giving({.op = "Transpose",
                      .inputs = {view->In(0)},
                      .attributes = {{.name = "perm", .values = order}},
                      .like = transpose->id()});
}

Outcome CastChain(const Site& site) {
  const ElementType to = site.TypeOf(site.Out());
  if (!IsPlainNumber(to)) return {};
  NewNode cast{.op = "Cast",
               .inputs = {site.In(0)},
               .attributes = {IntAttribute::Single("to", static_cast<int>(to))},
               .like = site.id()};
  if (site.kind() == "CastLike") return site.Giving(std::move(cast));
  const std::optional<Site> inner = site.Producer(0);
  if (!inner || inner->kind() != "Cast") return {};
  const ElementType from = site.TypeOf(inner->In(0));
  const ElementType between = site.TypeOf(site.In(0));
  if (!IsPlainNumber(from) || !IsPlainNumber(between)) return {};
  if (!Widens(from, between)) return Missed{"the first Cast may change values"};
  cast.inputs = {inner->In(0)};
  return site.Giving(std::move(cast));
}

Outcome SliceChain(const Site& site) {
  const std::optional<Site> inner = site.SoleProducer(0);
  if (!inner || inner->kind() != "Slice" || site.input_count() == 1) return {};
  std::optional<Slices> both = SlicesOf(*inner);
  const std::optional<Slices> outer = SlicesOf(site);
  if (!both || !outer || std::ranges::find_first_of(both->axes, outer->axes) != both->axes.end()) {
    return {};
  }
  Patch patch = site.NewPatch();
  NewNode node{.op = "Slice", .inputs = {inner->In(0)}, .like = site.id()};
  for (const auto list : {&Slices::starts, &Slices::ends, &Slices::axes, &Slices::steps}) {
    Ints& joined = (*both).*list;
    joined.insert(joined.end(), ((*outer).*list).begin(), ((*outer).*list).end());
    node.inputs.push_back(patch.AddList(joined));
  }
  return site.Giving(std::move(node), std::move(patch));
}

Outcome ConcatChain(const Site& site) {
  const int rank = site.ShapeOf(site.Out()).rank();
  if (rank == 0) return {};
  const auto axis_of = [&](const Site& concat) { return (concat.Int("axis", 0) + rank) % rank; };
  NewNode node = site.Copy();
  node.inputs.clear();
  for (int i = 0; i < site.input_count(); ++i) {
    if (site.ShapeOf(site.In(i))[axis_of(site)] == 0) continue;
    const std::optional<Site> inner = site.SoleProducer(i);
    if (inner && inner->kind() == "Concat" && axis_of(*inner) == axis_of(site) &&
        inner->node().inputs.size() + site.node().inputs.size() <= kMaxJoinedOperands) {
      node.inputs.insert(node.inputs.end(), inner->node().inputs.begin(),
                         inner->node().inputs.end());
    } else {
      node.inputs.push_back(site.In(i));
    }
  }
  if (node.inputs.empty() || node.inputs == site.node().inputs) return {};
  return site.Giving(std::move(node));
}

Outcome Negations(const Site& site) {
  const bool chooses = site.kind() == "Where";
  const std::optional<Site> inner = site.Producer(0);
  if (!inner || inner->kind() != (chooses ? "Not" : site.kind())) return {};
  if (!chooses) return site.Giving(inner->In(0));
  // ONNX Runtime's optimiser makes the same swap.
  NewNode node = site.Copy();
  node.inputs = {inner->In(0), site.In(2), site.In(1)};
  return site.Giving(std::move(node));
}

Outcome ImplicitBroadcast(const Site& site) {
  for (int input = 0; input < site.input_count(); ++input) {
    const std::optional<Site> expand = site.Producer(input);
    if (!expand || expand->kind() != "Expand" || !OthersMakeUp(site, input, expand->In(0)))
      continue;
    // ONNX Runtime refuses a zero among integer divisors even if it divides nothing.
    if (site.kind() == "Div" && input == 1 && !IsFloat(site.TypeOf(site.Out())) &&
        !Proven(Ge(site.ShapeOf(site.In(1)).ElementCount(), 1))) {
      return Missed{"the divisors may be empty"};
    }
    if (!site.scene().host.broadcasts) return Missed{"the target does not broadcast"};
    NewNode node = site.Copy();
    node.inputs[input] = expand->In(0);
    return site.Giving(std::move(node));
  }
  return {};
}

}  // namespace bbc::core::rewrite
