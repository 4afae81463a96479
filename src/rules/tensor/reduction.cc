// Ops that combine or choose along axes: the Reduce family, running totals, ArgMax and TopK.

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

// ONNX and ONNX Runtime both take any other number as 0.
bool KeepsDims(const RuleContext& context) { return context.Int("keepdims", 1) == 1; }

// Whether each axis is reduced. No axes stand for all of them, and a repeat does no harm.
std::vector<bool> ReducedAxes(const Ints& axes, int rank) {
  std::vector<bool> reduced(rank, axes.empty());
  if (rank == 0) return reduced;
  for (const std::int64_t axis : axes) reduced[NormalizeAxis(axis, rank)] = true;
  return reduced;
}

Shape ReducedShape(const Shape& input, const std::vector<bool>& reduced, bool keep) {
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!reduced[axis]) {
      dims.push_back(input[axis]);
    } else if (keep) {
      dims.emplace_back(1);
    }
  }
  return dims;
}

Shape ReducedOverUnknownAxes(RuleContext& context, const ListOperand& axes, bool keep) {
  context.GiveUp("the axes are not known");
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) return {};
  if (keep) return Join(input, Dims(input.rank(), 1));
  // Of two axes, both may be the same one.
  if (!axes.items || std::ssize(*axes.items) > std::min(1, input.rank())) return {};
  return Shape::OfRank(input.rank() - static_cast<int>(axes.items->size()));
}

// The reduction of a tensor whose elements are not listed.
Element ReducedWhole(const Contents& contents, BinaryOp op, const Shape& input) {
  const Cond empty = IsEmpty(input);
  if (op == BinaryOp::kMul && empty.is_true()) return Dim(1);
  if (!Proven(Not(empty))) return {};
  if (op == BinaryOp::kMin) return ExtremesOf(contents).least;
  return op == BinaryOp::kMax ? ExtremesOf(contents).greatest : Dim();
}

// The sum of integers that are all `term`, such as the length that a mask of ones gives.
Contents UniformSum(const RuleContext& context, Dim term, const Shape& kept) {
  const Shape& input = context.InputShape(0);
  Dim sum = term;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (kept[axis] == 1) sum = sum * input[axis];
  }
  return Holds(context.ElementTypeOf(In(0)), sum) ? Uniform(sum) : Contents();
}

Contents ReducedContents(RuleContext& context, BinaryOp op, const Shape& kept) {
  const ElementType type = context.ElementTypeOf(In(0));
  // A sum or product of floats depends on the order of its terms.
  if (IsFloat(type) && op != BinaryOp::kMin && op != BinaryOp::kMax) return {};
  const Shape& input = context.InputShape(0);
  const Contents& source = KnownContents(context, 0);
  if (op == BinaryOp::kAdd && (source.uniform || input.rank() > 1)) {
    const Dim term = AsDim(CommonElement(source));
    if (term.known()) return UniformSum(context, term, kept);
  }
  const std::optional<View> targets = View::Stretching(kept, input);
  const std::optional<std::int64_t> count = EvaluatedCount(input);
  if (!targets || !count || source.elements.empty()) {
    if (!IsInteger(type) || EvaluatedCount(kept) != 1) return {};
    return Listed({ReducedWhole(source, op, input)});
  }
  std::vector<Element> totals;
  for (std::int64_t index = 0; index < *count; ++index) {
    const std::int64_t target = targets->PositionOf(index);
    if (target == std::ssize(totals)) {
      totals.push_back(ElementAt(source, index));
    } else {
      totals[target] = Compute(context, op, type, totals[target], ElementAt(source, index));
    }
  }
  return Listed(std::move(totals));
}

// ONNX Runtime's kernels ignore the axes of a scalar.
void CheckAxisOfScalar(RuleContext& context, std::int64_t axis) {
  if (context.InputShape(0) != Shape::Scalar() || context.opset() < 11) return;
  if (context.Has(In(1)) && !IsLiteral(context, 1)) return;
  if (RankIsEvident(context, 0)) NormalizeAxis(axis, 0);
}

// Without `op`, the contents are not computed.
void Reduce(RuleContext& context, std::optional<BinaryOp> op) {
  RequireRankBetween(context, 1, 1, 1);
  const ListOperand list = ReadList(context, "axes", 1, op == BinaryOp::kAdd ? 13 : 18);
  const std::optional<Ints> axes = list.given ? list.Constants() : Ints();
  const bool keep = KeepsDims(context);
  if (!axes) return context.SetShape(0, ReducedOverUnknownAxes(context, list, keep));
  if (axes->empty()) {
    const std::optional<bool> noop = AgreedFlag(context, "noop_with_empty_axes");
    if (!noop) return context.SetShape(0, Shape());
    if (*noop) return KeepShape(context);
  } else {
    CheckAxisOfScalar(context, axes->front());
  }
  const Shape& input = context.InputShape(0);
  if (!input.ranked()) {
    return context.SetShape(0, axes->empty() && !keep ? Shape::Scalar() : Shape());
  }
  const std::vector<bool> reduced = ReducedAxes(*axes, input.rank());
  SetTensor(context, 0, ReducedShape(input, reduced, keep),
            op ? ReducedContents(context, *op, ReducedShape(input, reduced, true)) : Contents());
}

Contents RunningTotals(RuleContext& context, BinaryOp op, int axis) {
  const ElementType type = context.ElementTypeOf(In(0));
  if (!IsInteger(type)) return {};
  const std::int64_t skipped = context.Int("exclusive", 0);
  const Shape& input = context.InputShape(0);
  const Contents& source = KnownContents(context, 0);
  if (source.uniform && op == BinaryOp::kAdd) {
    // Positions are counted as the running sum of a mask of ones.
    const Dim step = AsDim(CommonElement(source));
    const Dim last = step * (input[axis] - skipped);
    if (Proven(Ge(step, 0)) && Holds(type, last)) {
      return Spanning({.least = step * (1 - skipped), .greatest = last});
    }
  }
  if (input.rank() != 1 || skipped != 0 || context.Int("reverse", 0) != 0) return {};
  std::vector<Element> totals;
  for (std::int64_t i = 0; i < EvaluatedCount(input).value_or(0); ++i) {
    const Element next = ElementAt(source, i);
    totals.push_back(i == 0 ? next : Compute(context, op, type, totals.back(), next));
  }
  return Listed(std::move(totals));
}

void Accumulate(RuleContext& context, BinaryOp op) {
  StrictFlag(context, "exclusive");
  StrictFlag(context, "reverse");
  RequireRankBetween(context, 0, 1);
  ExpectScalar(context, 1, "`axis`");
  const Shape& shape = context.InputShape(0);
  const std::optional<std::int64_t> axis = InputScalar(context, 1).constant();
  if (!axis || !shape.ranked()) return KeepShape(context);
  SetTensor(context, 0, shape, RunningTotals(context, op, NormalizeAxis(*axis, shape.rank())));
}

void LogCumSumExpRule(RuleContext& context) {
  const Shape& shape = context.InputShape(0);
  if (shape.ranked()) NormalizeAxis(context.Int("axis", 0), shape.rank());
  KeepShape(context);
}

void ArgExtremeRule(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  CheckAxisOfScalar(context, context.Int("axis", 0));
  if (input.rank() == 0) return KeepShape(context);
  const int axis = NormalizeAxis(context.Int("axis", 0), input.rank());
  context.Require(Or(Ge(input[axis], 1), IsEmpty(input.With(axis, 1))), [&] {
    return Failure{&checks::kInvalidOperand,
                   fmt::format("axis {} is empty, so it has no element to choose", axis),
                   "reduce another axis, or keep this one from being empty"};
  });
  context.SetShape(0, ReducedShape(input, ReducedAxes({axis}, input.rank()), KeepsDims(context)));
}

void TopKRule(RuleContext& context) {
  RequireRankBetween(context, 1, 1, 1);
  ExpectScalar(context, 1, "`K`");
  Shape shape = context.InputShape(0);
  if (shape.ranked()) {
    const int axis = NormalizeAxis(context.Int("axis", -1), shape.rank());
    Dim k = context.opset() < 10 ? Dim(context.RequiredInt("k")) : InputScalar(context, 1);
    RequireAtLeast(context, k, 0, "k");
    context.Require(Le(k, shape[axis]), [&] {
      return Failure{&checks::kInvalidOperand,
                     fmt::format("k is {}, but axis {} has size {}", k, axis, shape[axis]),
                     "lower k, or take the Min of k and the size of the axis"};
    });
    if (!k.known()) k = UnreadSize(context, 1, "top_k", shape[axis]);
    shape = shape.With(axis, k);
  }
  context.SetShape(0, shape);
  context.SetShape(1, shape);
}

Rule Reduction(std::optional<BinaryOp> op) {
  return [op](RuleContext& context) { Reduce(context, op); };
}

}  // namespace

void AddReductionRules(RuleRegistry& registry) {
  registry.Add("", {"ArgMax", "ArgMin"}, ArgExtremeRule);
  registry.Add("", {"CumProd"}, [](RuleContext& context) { Accumulate(context, BinaryOp::kMul); });
  registry.Add("", {"CumSum"}, [](RuleContext& context) { Accumulate(context, BinaryOp::kAdd); });
  registry.Add(
      "",
      {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMean", "ReduceSumSquare"},
      Reduction(std::nullopt));
  registry.Add("", {"LogCumSumExp"}, LogCumSumExpRule);
  registry.Add("", {"ReduceMax"}, Reduction(BinaryOp::kMax));
  registry.Add("", {"ReduceMin"}, Reduction(BinaryOp::kMin));
  registry.Add("", {"ReduceProd"}, Reduction(BinaryOp::kMul));
  registry.Add("", {"ReduceSum"}, Reduction(BinaryOp::kAdd));
  registry.Add("", {"TopK"}, TopKRule);
}

}  // namespace bbc::core::tensor_rules
