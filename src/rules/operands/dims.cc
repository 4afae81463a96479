#include "rules/operands/dims.h"

#include <algorithm>
#include <string>

#include "diag/checks/solve.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

Dim BroadcastOrFail(RuleContext& context, Dim a, Dim b, absl::FunctionRef<std::string()> what) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (!a.known() || !b.known()) {
    const Dim other = a.known() ? a : b;
    return other.known() && Prove(Ne(other, 1)) == Truth::kYes ? other : Dim();
  }
  context.Require(CanBroadcast(a, b), [&] {
    return Failure{.check = &checks::kBroadcastMismatch,
                   .message = what(),
                   .help = "make the two sizes equal, or one of them 1",
                   .sizes = {a, b}};
  });
  return Broadcast(Simplify(a), Simplify(b));
}

}  // namespace

Cond IsEmpty(const Shape& shape) {
  if (!shape.ranked()) return {};
  Cond empty(false);
  for (const Dim size : shape.dims()) empty = Or(empty, Eq(size, 0));
  return empty;
}

Dim RequireEqual(RuleContext& context, Dim a, Dim b, std::string_view what) {
  if (a == b || !b.known()) return a;
  if (!a.known()) return b;
  context.Require(Eq(a, b), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("{} differ: {} and {}", what, a, b),
                   .help = "make the two sizes equal, by changing one of them where it comes from",
                   .sizes = {a, b}};
  });
  a = Simplify(a);
  b = Simplify(b);
  return StageOf(b) < StageOf(a) ? b : a;
}

void RequireAtLeast(RuleContext& context, Dim value, Dim least, std::string_view what) {
  context.Require(Ge(value, least), [&] {
    return Failure{.check = &checks::kInvalidOperand,
                   .message = fmt::format("{} must be at least {}, but is {}", what, least, value),
                   .help = fmt::format("raise {} to {} or more", what, least),
                   .sizes = {value, least}};
  });
}

Dim SplitEvenly(RuleContext& context, Dim size, Dim parts, std::string_view what,
                std::string_view unit) {
  context.Require(Eq(Mod(size, parts), 0), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("cannot split {} ({}) evenly into {} {}", what, size, parts, unit),
        .help =
            fmt::format("make {} a multiple of {}, or correct the number of {}", what, parts, unit),
        .sizes = {size}};
  });
  return FloorDiv(size, parts);
}

void RequireUnlessEmpty(RuleContext& context, Dim batch, Cond condition,
                        absl::FunctionRef<Failure()> explain) {
  if (!condition.known() || Prove(condition) == Truth::kYes) return;
  const bool filled = context.Assume(Ge(batch, 1));
  context.Require(filled ? condition : Or(Eq(batch, 0), condition), explain);
}

Shape RequireSameShape(RuleContext& context, const Shape& a, const Shape& b,
                       std::string_view what) {
  if (!a.ranked()) return b;
  if (!b.ranked()) return a;
  if (a.rank() != b.rank()) {
    RuleContext::Fail(checks::kRankMismatch,
                      fmt::format("{} must have one shape, but have {} and {}", what, a, b));
  }
  Dims dims;
  for (int axis = 0; axis < a.rank(); ++axis) {
    context.Require(Eq(a[axis], b[axis]), [&] {
      return Failure{
          .check = &checks::kShapeMismatch,
          .message = fmt::format("{} must have one shape, but have {} and {}", what, a, b),
          .help = "they are not broadcast here: add an Expand, or correct the shapes",
          .sizes = {a[axis], b[axis]}};
    });
    dims.push_back(Simplify(StageOf(b[axis]) < StageOf(a[axis]) ? b[axis] : a[axis]));
  }
  return dims;
}

Dim SharedSizeOfJoined(RuleContext& context, std::span<const Shape* const> shapes, int axis,
                       std::string_view noun) {
  // ONNX Runtime passes over an empty tensor without looking at its other sizes.
  const auto is_passed_over = [&](const Shape& shape) {
    return std::ranges::count(shape.dims(), Dim(0)) > (shape[axis] == 0 ? 1 : 0);
  };
  Dim shared;
  std::size_t source = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Dim size = (*shapes[i])[axis];
    if (!size.known() || size == shared || is_passed_over(*shapes[i])) continue;
    context.Require(Eq(shared, size), [&] {
      return Failure{
          .check = &checks::kShapeMismatch,
          .message = fmt::format("axis {0} differs: {1} {2} has {3}, and {1} {4} has {5}", axis,
                                 noun, source, shared, i, size),
          .help = fmt::format(
              "only the joined axis may differ: pad or crop one {}, or correct `axis`", noun),
          .sizes = {shared, size}};
    });
    if (!shared.known() || StageOf(size) < StageOf(shared)) {
      shared = size;
      source = i;
    }
  }
  shared = Simplify(shared);
  if (!is_passed_over(*shapes[0]) || (*shapes[0])[axis] == shared) return shared;
  // If all are empty, the first gives the sizes.
  if (std::ranges::all_of(shapes, [&](const Shape* shape) { return is_passed_over(*shape); })) {
    return (*shapes[0])[axis];
  }
  const Cond filled = Ge(shapes[source]->ElementCount(), 1);
  return Prove(filled) == Truth::kYes || context.Assume(filled) ? shared : Dim();
}

Dim BroadcastDims(RuleContext& context, Dim a, Dim b) {
  return BroadcastOrFail(context, a, b,
                         [&] { return fmt::format("sizes {} and {} do not broadcast", a, b); });
}

Shape BroadcastShapes(RuleContext& context, const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked()) return {};
  const int rank = std::max(a.rank(), b.rank());
  Dims dims;
  for (int axis = -rank; axis < 0; ++axis) {
    const Dim first = -axis <= a.rank() ? a[axis] : 1;
    const Dim second = -axis <= b.rank() ? b[axis] : 1;
    dims.push_back(BroadcastOrFail(context, first, second, [&] {
      return fmt::format("shapes {} and {} do not broadcast: {} against {}", a, b, first, second);
    }));
  }
  return dims;
}

void RequireBroadcastsTo(RuleContext& context, const Shape& from, const Shape& to) {
  if (!from.ranked() || !to.ranked()) return;
  const auto explain = [&] {
    return Failure{&checks::kBroadcastMismatch,
                   fmt::format("shape {} does not broadcast to {}", from, to),
                   "counting from the last axis, each size must be 1 or that of the target"};
  };
  context.Require(Cond(from.rank() <= to.rank()), explain);
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] == to[axis]) continue;
    context.Require(Or(Eq(from[axis], to[axis]), Eq(from[axis], 1)), explain);
  }
}

}  // namespace bbc::core
