#include "rules/operands/axes.h"

#include <algorithm>
#include <numeric>

#include "diag/checks/solve.h"
#include "fmt/format.h"

namespace bbc::core {

int NormalizeAxis(std::int64_t axis, int rank, std::string_view what) {
  if (axis >= -rank && axis < rank) return static_cast<int>(axis < 0 ? axis + rank : axis);
  RuleContext::Fail(checks::kAxisOutOfRange,
                    fmt::format("`{}` names axis {} of a tensor of rank {}", what, axis, rank),
                    rank == 0
                        ? "a scalar has no axes: give the operand a dim with Unsqueeze"
                        : fmt::format("use an axis from {} to {}, or correct the operand's rank",
                                      -rank, rank - 1));
}

Ints DistinctAxes(const Ints& axes, int rank) {
  Ints distinct;
  for (const std::int64_t written : axes) {
    const int axis = NormalizeAxis(written, rank);
    if (std::ranges::find(distinct, axis) != distinct.end()) {
      RuleContext::Fail(checks::kInvalidOperand, fmt::format("axis {} is listed twice", axis),
                        "list each axis once");
    }
    distinct.push_back(axis);
  }
  return distinct;
}

Ints LeadingAxes(std::size_t count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Ints AxesOrAll(const RuleContext& context, int rank) {
  const auto axes = context.IntList("axes");
  return axes ? DistinctAxes(Ints(axes->begin(), axes->end()), rank) : LeadingAxes(rank);
}

}  // namespace bbc::core
