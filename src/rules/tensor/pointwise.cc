#include "rules/tensor/pointwise.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "rules/operands.h"
#include "rules/tensor/known.h"

namespace bbc::core::tensor_rules {
namespace {

Contents Stretched(KnownTensor tensor, const Shape& result) {
  return Picked(*tensor.contents, View::Stretching(*tensor.shape, result));
}

// `element` computes one position of a result whose operands are stretched to its shape.
Contents Tabulate(const Shape& result, bool uniform,
                  absl::FunctionRef<Element(std::int64_t)> element) {
  const std::optional<std::int64_t> count = EvaluatedCount(result);
  if (uniform && count != 1) return Uniform(element(0));
  std::vector<Element> elements;
  elements.reserve(count.value_or(0));
  for (std::int64_t i = 0; i < count.value_or(0); ++i) elements.push_back(element(i));
  return Listed(std::move(elements));
}

// Whether each element of one operand meets each of the other, as in a column plus a row.
bool AllPairsMeet(KnownTensor a, KnownTensor b) {
  if (IsKnown(CommonElement(*a.contents)) || IsKnown(CommonElement(*b.contents))) return true;
  if (!a.shape->ranked() || !b.shape->ranked()) return false;
  for (int axis = 1; axis <= std::min(a.shape->rank(), b.shape->rank()); ++axis) {
    if ((*a.shape)[-axis] != 1 && (*b.shape)[-axis] != 1) return false;
  }
  return true;
}

Extremes Negated(const Extremes& a) { return {.least = -a.greatest, .greatest = -a.least}; }

Extremes Magnitudes(const Extremes& a) {
  if (Proven(Ge(a.least, 0))) return a;
  if (Proven(Le(a.greatest, 0))) return Negated(a);
  return {.least = Dim(), .greatest = Max(a.greatest, -a.least)};
}

// Of an op that is monotonic in each operand, over all pairs of their elements.
Extremes CombineExtremes(BinaryOp op, const Extremes& a, const Extremes& b) {
  switch (op) {
    case BinaryOp::kAdd:
      return {.least = a.least + b.least, .greatest = a.greatest + b.greatest};
    case BinaryOp::kSub:
      return {.least = a.least - b.greatest, .greatest = a.greatest - b.least};
    case BinaryOp::kMul:
      if (b.least == b.greatest && Proven(Lt(b.least, 0)))
        return CombineExtremes(op, Negated(a), Negated(b));
      if (!Proven(Ge(b.least, 0)) || (b.least != b.greatest && !Proven(Ge(a.least, 0)))) return {};
      return {.least = a.least * b.least, .greatest = a.greatest * b.greatest};
    case BinaryOp::kDiv:
      if (b.least != b.greatest) return {};
      if (Proven(Lt(b.least, 0))) return CombineExtremes(op, Negated(a), Negated(b));
      if (!Proven(Gt(b.least, 0))) return {};
      return {.least = TruncDiv(a.least, b.least), .greatest = TruncDiv(a.greatest, b.least)};
    case BinaryOp::kMin:
      return {.least = Min(a.least, b.least), .greatest = Min(a.greatest, b.greatest)};
    case BinaryOp::kMax:
      return {.least = Max(a.least, b.least), .greatest = Max(a.greatest, b.greatest)};
    default:
      return {};
  }
}

Contents SpanningIfHeld(ElementType type, const Extremes& extremes) {
  const bool held = Holds(type, extremes.least) && Holds(type, extremes.greatest);
  return held ? Spanning(extremes) : Contents();
}

}  // namespace

KnownTensor KnownInput(const RuleContext& context, int input) {
  return {.shape = &context.InputShape(input), .contents = &KnownContents(context, input)};
}

Contents MapElements(const Contents& contents, absl::FunctionRef<Element(const Element&)> map) {
  if (contents.uniform) return Uniform(map(CommonElement(contents)));
  if (contents.elements.size() > kMaxEvaluated) return {};
  std::vector<Element> elements;
  elements.reserve(contents.elements.size());
  for (const Element& element : contents.elements) elements.push_back(map(element));
  return Listed(std::move(elements));
}

Contents ComputeContents(RuleContext& context, UnaryOp op, ElementType type, const Contents& a) {
  Contents result =
      MapElements(a, [&](const Element& element) { return Compute(context, op, type, element); });
  if (!result.elements.empty()) return result;
  if (op == UnaryOp::kAbs) return SpanningIfHeld(type, Magnitudes(ExtremesOf(a)));
  return op == UnaryOp::kNeg ? SpanningIfHeld(type, Negated(ExtremesOf(a))) : Contents();
}

Contents ComputeContents(RuleContext& context, BinaryOp op, ElementType type, KnownTensor a,
                         KnownTensor b, const Shape& result) {
  const Contents left = Stretched(a, result);
  const Contents right = Stretched(b, result);
  if (!left.elements.empty() && !right.elements.empty()) {
    return Tabulate(result, left.uniform && right.uniform, [&](std::int64_t i) {
      return Compute(context, op, type, ElementAt(left, i), ElementAt(right, i));
    });
  }
  if (!IsInteger(type) || !AllPairsMeet(a, b)) return {};
  return SpanningIfHeld(type,
                        CombineExtremes(op, ExtremesOf(*a.contents), ExtremesOf(*b.contents)));
}

Contents ChooseContents(RuleContext& context, ElementType type, KnownTensor condition,
                        KnownTensor if_true, KnownTensor if_false, const Shape& result) {
  const Contents conditions = Stretched(condition, result);
  const Contents yes = Stretched(if_true, result);
  const Contents no = Stretched(if_false, result);
  if (const Truth all = Prove(AsCond(CommonElement(conditions))); all != Truth::kUnknown) {
    const Contents& chosen = *(all == Truth::kYes ? if_true : if_false).contents;
    if (chosen.elements.empty()) return Spanning(ExtremesOf(chosen));
    if (chosen.uniform && !EvaluatedCount(result)) return chosen;
  }
  return Tabulate(result, conditions.uniform && yes.uniform && no.uniform, [&](std::int64_t i) {
    return Choose(context, type, AsCond(ElementAt(conditions, i)), ElementAt(yes, i),
                  ElementAt(no, i));
  });
}

}  // namespace bbc::core::tensor_rules
