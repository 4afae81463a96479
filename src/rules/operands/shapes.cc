#include "rules/operands/shapes.h"

#include <string>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

Failure MisfitOperand(const Check& check, std::string message, std::string_view role) {
  return {.check = &check,
          .message = std::move(message),
          .help = fmt::format("check that {} and the node's other operands and attributes come "
                              "from the same configuration of the layer",
                              role)};
}

}  // namespace

Shape ShapeOfRank(const RuleContext& context, int input, int rank) {
  RequireRankBetween(context, input, rank, rank);
  const Shape& shape = context.InputShape(input);
  return shape.ranked() ? shape : Shape::OfRank(rank);
}

void RequireRankBetween(const RuleContext& context, int input, int min, int max) {
  const Shape& shape = context.InputShape(input);
  if (!shape.ranked() || (shape.rank() >= min && shape.rank() <= max)) return;
  std::string wanted = fmt::format("{} {} {}", min, max == min + 1 ? "or" : "to", max);
  if (min == max) wanted = fmt::format("{}", min);
  if (min != max && max == kMaxRank) wanted = fmt::format("{} or more", min);
  RuleContext::Fail(checks::kRankMismatch,
                    fmt::format("input {} of {} must have rank {}, and its shape is {}", input,
                                context.op().name, wanted, shape),
                    fmt::format("reshape `{}` to rank {}",
                                context.model().values[context.ValueAt(In(input))].name, wanted));
}

Shape ExpectShape(RuleContext& context, int input, const Shape& wanted, std::string_view role) {
  const Shape& actual = context.InputShape(input);
  if (!actual.ranked()) return wanted;
  if (!wanted.ranked()) return actual;
  const auto misfit = [&](const Check& check) {
    return MisfitOperand(
        check, fmt::format("{} must have shape {}, but has {}", role, wanted, actual), role);
  };
  context.Require(Cond(actual.rank() == wanted.rank()),
                  [&] { return misfit(checks::kRankMismatch); });
  Dims known(wanted.rank());
  for (int axis = 0; axis < wanted.rank(); ++axis) {
    context.Require(Eq(actual[axis], wanted[axis]), [&] { return misfit(checks::kShapeMismatch); });
    const bool actual_is_better = StageOf(actual[axis]) < StageOf(wanted[axis]);
    known[axis] = Simplify(actual_is_better || !wanted[axis].known() ? actual[axis] : wanted[axis]);
  }
  return known;
}

void ExpectElementCount(RuleContext& context, int input, Dim count, std::string_view role) {
  const Dim actual = context.InputShape(input).ElementCount();
  context.Require(Eq(actual, count), [&] {
    return MisfitOperand(checks::kShapeMismatch,
                         fmt::format("the size of {} must be {}, but is {}", role, count, actual),
                         role);
  });
}

void ExpectOneOrEach(RuleContext& context, int input, Dim count, std::string_view role) {
  const Shape& shape = context.InputShape(input);
  if (shape.rank() != 1) return;
  context.Require(Or(Eq(shape[0], 1), Eq(shape[0], count)), [&] {
    return MisfitOperand(
        checks::kShapeMismatch,
        fmt::format("the size of {} must be 1 or {}, but is {}", role, count, shape[0]), role);
  });
}

void KeepShape(RuleContext& context) { context.SetShape(0, context.InputShape(0)); }

}  // namespace bbc::core
