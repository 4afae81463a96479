// Ops that keep the elements in order: Reshape, Flatten, Squeeze and Unsqueeze.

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
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

// The sizes of both sides of a Reshape, without those that they share.
struct Cancelled {
  Dim input;
  Dim target;
  Dims shared;
};

Cancelled CancelShared(const Shape& input, const Dims& target) {
  Dims remaining = input.dims();
  Dims unmatched;
  Dims shared;
  for (const Dim size : target) {
    auto* const match = size.known() ? std::ranges::find(remaining, size) : remaining.end();
    (match == remaining.end() ? unmatched : shared).push_back(size);
    if (match != remaining.end()) remaining.erase(match);
  }
  return {.input = input.ranked() ? Product(remaining) : Dim(),
          .target = Product(unmatched),
          .shared = std::move(shared)};
}

// Resolves the target of one Reshape, where 0 may copy a size and -1 takes what is left.
class ReshapeTarget {
 public:
  ReshapeTarget(RuleContext& context, Dims written)
      : context_(context),
        input_(context.InputShape(0)),
        written_(written),
        sizes_(std::move(written)),
        zero_copies_(context.Int("allowzero", 0) == 0) {}

  Shape Resolve() && {
    FindInferredAxis();
    for (int axis = 0; axis < written_.rank(); ++axis) {
      if (axis != inferred_) sizes_[axis] = NonNegative(sizes_[axis]);
    }
    for (int axis = 0; zero_copies_ && axis < written_.rank(); ++axis) {
      if (axis != inferred_) sizes_[axis] = AfterCopying(axis);
    }
    if (inferred_ >= 0) {
      sizes_[inferred_] = InferredSize();
    } else {
      RequireSameCount();
    }
    FillUnread();
    return std::move(sizes_);
  }

 private:
  void FindInferredAxis() {
    for (int axis = 0; axis < written_.rank(); ++axis) {
      if (written_[axis] != -1) continue;
      if (inferred_ >= 0) {
        RuleContext::Fail(checks::kInvalidOperand,
                          fmt::format("the target {} has more than one -1", written_),
                          "give all sizes but one");
      }
      inferred_ = axis;
    }
  }

  Dim NonNegative(Dim size) {
    if (!size.known() || Proven(Ge(size, 0))) return size;
    RequireAtLeast(context_, size, inferred_ >= 0 ? 0 : -1, "a size of the target");
    return Proven(Ge(size, 0)) || context_.Assume(Ge(size, 0)) ? size : Dim();
  }

  Dims SizesBesides(int axis) const {
    Dims others = sizes_;
    others.erase(others.begin() + axis);
    return others;
  }

  // The size of an axis, given that a 0 there stands for the input's size.
  Dim AfterCopying(int axis) {
    const Dim size = sizes_[axis];
    const Dim copied = input_[axis];
    if (!size.known() || size == copied || Proven(Ge(size, 1))) return size;
    if (input_.ranked() && axis >= input_.rank()) {
      context_.Require(Ge(size, 1), [&] {
        return Failure{&checks::kInvalidOperand,
                       fmt::format("the 0 in the target {} copies axis {}, which {} lacks",
                                   written_, axis, input_),
                       "set `allowzero` to 1 if the size is meant to be 0"};
      });
      return size;
    }
    if (size == 0) return copied;
    if (ZeroImpliesZero(size, copied)) return size;
    return AfterPossibleCopy(axis);
  }

  // For a size that may be 0 where the input's is not.
  Dim AfterPossibleCopy(int axis) {
    const Dim size = sizes_[axis];
    const Dim copied = input_[axis];
    // A size that is a factor of the input is 0 only when the input is empty, and the copy then
    // makes a shape that nobody meant: either the Reshape fails, or that is assumed not to happen.
    const bool empties_input = IsMultipleOf(input_.ElementCount(), size);
    if (empties_input && inferred_ < 0 && Proven(Not(IsEmpty(SizesBesides(axis))))) {
      context_.Require(Or(Ge(size, 1), Eq(copied, 0)), [&] { return CountMismatch(); });
      return size;
    }
    if ((empties_input || !copied.known()) && context_.Assume(Ge(size, 1))) return size;
    return size + (copied * Max(1 - size, 0));
  }

  Dim InferredSize() {
    const Dims others = SizesBesides(inferred_);
    for (const Dim size : others) {
      context_.Require(Ge(size, 1), [&] {
        return Failure{
            &checks::kInvalidOperand,
            fmt::format("the -1 in the target {} is ambiguous, as another size is 0", written_),
            "write the size in place of the -1"};
      });
    }
    const Cancelled counts = CancelShared(input_, others);
    context_.Require(Eq(Mod(counts.input, counts.target), 0), [&] { return CountMismatch(); });
    return FloorDiv(counts.input, counts.target);
  }

  void RequireSameCount() {
    const Cancelled counts = CancelShared(input_, sizes_);
    if (counts.input == counts.target) return;
    context_.Require(Or(Eq(counts.input, counts.target), IsEmpty(counts.shared)),
                     [&] { return CountMismatch(); });
  }

  // Whatever is written for a lone unknown size, it can only come out as what is left.
  void FillUnread() {
    const auto unread = std::ranges::count(sizes_, Dim());
    for (int axis = 0; unread > 0 && axis < written_.rank(); ++axis) {
      if (sizes_[axis].known()) continue;
      if (const Dims others = SizesBesides(axis); unread == 1 && Proven(Not(IsEmpty(others)))) {
        const Cancelled counts = CancelShared(input_, others);
        sizes_[axis] = FloorDiv(counts.input, counts.target);
      } else if (std::ranges::count(written_.dims(), Dim()) > 0) {
        const Dim count = input_.ElementCount();
        sizes_[axis] = UnreadSize(context_, 1, "reshaped", Proven(Ge(count, 1)) ? count : Dim());
      }
    }
  }

  Failure CountMismatch() const {
    const Dim count = input_.ElementCount();
    return Failure{
        &checks::kElementCountMismatch,
        inferred_ >= 0 ? fmt::format("{} has {} elements, but the target {} needs a multiple of {}",
                                     input_, count, written_, Product(SizesBesides(inferred_)))
                       : fmt::format("{} has {} elements, but the target {} has {}", input_, count,
                                     written_, Product(sizes_)),
        "compute the target from the operand's shape: tracing may have baked in an example's size"};
  }

  RuleContext& context_;
  const Shape& input_;
  Shape written_;
  Dims sizes_;
  bool zero_copies_;
  int inferred_ = -1;  // The axis of the -1, if there is one.
};

void ReshapeRule(RuleContext& context) {
  RequireRankBetween(context, 1, 1, 1);
  ListOperand target = ReadList(context, "shape", 1, 5);
  if (!target.items || target.items->size() > kMaxRank) {
    context.GiveUp("the length of the target shape is not known");
    return context.SetShape(0, Shape());
  }
  if (!AgreedFlag(context, "allowzero")) {
    return context.SetShape(0, Shape::OfRank(static_cast<int>(target.items->size())));
  }
  SetReshaped(context, ReshapeTarget(context, *std::move(target.items)).Resolve());
}

void FlattenRule(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  std::int64_t axis = context.Int("axis", 1);
  if (!input.ranked()) return context.SetShape(0, {axis == 0 ? Dim(1) : Dim(), Dim()});
  if (axis != input.rank()) axis = NormalizeAxis(axis, input.rank());
  const std::span<const Dim> dims = input.dims();
  SetReshaped(context, {Product(dims.first(axis)), Product(dims.subspan(axis))});
}

Shape WithoutOnes(RuleContext& context, const Shape& input) {
  Dims dims;
  for (const Dim size : input.dims()) {
    const Truth is_one = Prove(Eq(size, 1));
    if (is_one == Truth::kUnknown) {
      context.GiveUp("a Squeeze without axes also removes any dynamic dim that is 1");
      return {};
    }
    if (is_one == Truth::kNo) dims.push_back(size);
  }
  return dims;
}

Shape WithoutAxes(RuleContext& context, const Shape& input, const Ints& axes) {
  std::vector<bool> removed(input.rank());
  for (const std::int64_t written : axes) {
    const int axis = NormalizeAxis(written, input.rank());
    removed[axis] = true;
    context.Require(Eq(input[axis], 1), [&] {
      return Failure{
          .check = &checks::kShapeMismatch,
          .message = fmt::format("axis {} has size {}, and only a size of 1 can be squeezed", axis,
                                 input[axis]),
          .help = "correct the axis, or pick one element of it with Gather",
          .sizes = {input[axis]}};
    });
  }
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!removed[axis]) dims.push_back(input[axis]);
  }
  return dims;
}

// For a Squeeze (`sign` -1) or Unsqueeze (+1) of which at most the number of axes is known.
void SetRankOnly(RuleContext& context, const ListOperand& axes, int sign) {
  context.GiveUp("the axes are not known");
  const std::int64_t rank =
      axes.items ? context.InputShape(0).rank() + (sign * std::ssize(*axes.items)) : -1;
  // Two axes of a Squeeze may be the same one.
  const bool valid = rank >= 0 && rank <= kMaxRank && (sign > 0 || axes.items->size() == 1);
  context.SetShape(0, valid ? Shape::OfRank(static_cast<int>(rank)) : Shape());
}

void SqueezeRule(RuleContext& context) {
  RequireRankBetween(context, 1, 1, 1);
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return KeepShape(context);
  const ListOperand list = ReadList(context, "axes", 1, 13);
  const std::optional<Ints> axes = list.given ? list.Constants() : Ints();
  if (!axes) return SetRankOnly(context, list, -1);
  SetReshaped(context,
              axes->empty() ? WithoutOnes(context, input) : WithoutAxes(context, input, *axes));
}

void UnsqueezeRule(RuleContext& context) {
  RequireRankBetween(context, 1, 0, 1);
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return KeepShape(context);
  const ListOperand list = ReadList(context, "axes", 1, 13);
  const std::optional<Ints> written = list.Constants();
  if (!written || written->size() > kMaxRank) return SetRankOnly(context, list, 1);
  Ints axes = DistinctAxes(*written, input.rank() + static_cast<int>(written->size()));
  std::ranges::sort(axes);
  Dims dims = input.dims();
  for (const std::int64_t axis : axes) dims.insert(dims.begin() + axis, Dim(1));
  SetReshaped(context, std::move(dims));
}

}  // namespace

void AddReshapeRules(RuleRegistry& registry) {
  registry.Add("", {"Flatten"}, FlattenRule);
  registry.Add("", {"Reshape"}, ReshapeRule);
  registry.Add("", {"Squeeze"}, SqueezeRule);
  registry.Add("", {"Unsqueeze"}, UnsqueezeRule);
}

}  // namespace bbc::core::tensor_rules
