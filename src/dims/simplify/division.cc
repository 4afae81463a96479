#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "dims/dim.h"
#include "dims/expr/arena.h"
#include "dims/expr/polynomial.h"
#include "dims/prove/bounds.h"
#include "dims/simplify/arithmetic.h"

namespace bbc::core {
namespace {

Dim FromWide(Wide value) {
  return FitsInt64(value) ? Dim(static_cast<std::int64_t>(value)) : Dim();
}

// (x//a + y)//k is (x + a*y)//(a*k).
Dim MergeNestedQuotient(Dim dividend, std::int64_t divisor) {
  const Term* nested = nullptr;
  for (const Term& term : dividend.node()->terms) {
    if (term.sole_factor() == nullptr || !term.sole_factor()->constant_divisor()) continue;
    if (nested != nullptr || Magnitude(term.coefficient) != 1) return {};
    nested = &term;
  }
  if (nested == nullptr) return {};
  const DimOperands& inner = nested->factors[0]->operands;
  const std::int64_t inner_divisor = inner[1].offset();
  Polynomial merged = Polynomial(dividend).Add(Polynomial(*nested), -1).Scaled(inner_divisor);
  merged.Add(inner[0], nested->coefficient);
  if (nested->coefficient < 0) merged.Add(inner_divisor - 1);
  return FloorDiv(Normalize(std::move(merged)), Dim(inner_divisor) * divisor);
}

// max(x//a, c)//k is max(x//(a*k), c//k), so that a chain of pools stays one formula.
Dim MergeClampedQuotient(Dim dividend, std::int64_t divisor) {
  const Atom* clamp = dividend.node()->atom();
  if (clamp == nullptr || !clamp->is_extremum() || clamp->operands.size() != 2) return {};
  const Atom* inner = clamp->operands[0].node()->atom();
  if (inner == nullptr || !inner->constant_divisor() || !clamp->operands[1].constant()) return {};
  const auto divided = [&](Dim operand) { return FloorDiv(operand + dividend.offset(), divisor); };
  return (clamp->kind == AtomKind::kMin ? Min : Max)(divided(clamp->operands[0]),
                                                     divided(clamp->operands[1]));
}

// The stored dividend has an offset in [0, divisor). Where its residue makes several offsets give
// the same quotient, one stands for all, and 0 if it can.
Dim InternQuotient(Dim dividend, std::int64_t divisor) {
  Wide offset = FloorRemainder(dividend.offset(), divisor);
  Wide carry = FloorQuotient(dividend.offset(), divisor);
  const Residue residue = ResidueOf(Dim(dividend.node(), 0));
  const std::int64_t step = std::gcd(residue.modulus, divisor);
  offset -= FloorRemainder(offset + residue.remainder, step);
  if (offset + step > divisor) {
    offset = 0;
    ++carry;
  }
  const Dim stored(dividend.node(), static_cast<std::int64_t>(std::max<Wide>(offset, 0)));
  const Dim quotient = ArenaOf(stored).InternAtom(AtomKind::kQuotient, {stored, divisor});
  return Normalize(Polynomial(quotient)) + FromWide(carry);
}

Dim DivideByPositive(Dim dividend, std::int64_t divisor) {
  const IntRange range = QuotientRange(RangeOf(dividend), IntRange::Only(divisor));
  if (range.is_point()) return range.low;

  const DimNode& node = *dividend.node();
  const Polynomial terms(Dim(&node, 0));
  auto [whole, rest] = terms.DivideWithRemainder(Polynomial(divisor));
  if (!whole.is_zero()) {
    return Normalize(std::move(whole)) +
           FloorDiv(Normalize(std::move(rest)) + dividend.offset(), divisor);
  }
  if (const std::int64_t common = std::gcd(node.scale, divisor); common > 1) {
    return FloorDiv(Normalize(terms.DivideWithRemainder(Polynomial(common)).first) +
                        FloorDiv(dividend.offset(), common),
                    divisor / common);
  }
  if (IsNegated(dividend)) {
    return -FloorDiv(InternAsWritten(Polynomial(divisor - 1).Add(dividend, -1)), divisor);
  }
  Dim merged = MergeNestedQuotient(dividend, divisor);
  if (!merged.known()) merged = MergeClampedQuotient(dividend, divisor);
  return merged.known() ? merged : InternQuotient(dividend, divisor);
}

// Divides both by each factor that they share, and tells whether any was more than a number.
bool CancelCommonFactors(Polynomial& dividend, Polynomial& divisor) {
  bool cancelled = false;
  std::vector<Polynomial> candidates = {divisor};
  while (!candidates.empty()) {
    const Polynomial candidate = std::move(candidates.back());
    candidates.pop_back();
    if (candidate.variable_terms().empty()) continue;
    const Polynomial factor = candidate.Primitive();
    std::optional<Polynomial> top = dividend.DivideExactly(factor);
    std::optional<Polynomial> bottom = top ? divisor.DivideExactly(factor) : std::nullopt;
    if (top && bottom) {
      dividend = *std::move(top);
      divisor = *std::move(bottom);
      cancelled = true;
    } else if (auto factors = factor.Factor()) {
      candidates.push_back(std::move(factors->first));
      candidates.push_back(std::move(factors->second));
    }
  }
  return cancelled;
}

// The operands with their common factors cancelled, if they have any.
std::optional<std::pair<Dim, Dim>> ReduceFraction(Dim dividend, Dim divisor) {
  Polynomial top(dividend);
  Polynomial bottom(divisor);
  if (!CancelCommonFactors(top, bottom)) {
    const PolynomialFraction a = ClearExactQuotients(dividend);
    const PolynomialFraction b = ClearExactQuotients(divisor);
    if (a.denominator == 1 && b.denominator == 1) return std::nullopt;
    top = a.numerator.Scaled(b.denominator);
    bottom = b.numerator.Scaled(a.denominator);
    if (!CancelCommonFactors(top, bottom)) return std::nullopt;
  }
  return std::pair(Normalize(std::move(top)), Normalize(std::move(bottom)));
}

Dim DivideBySymbolic(Dim dividend, Dim divisor) {
  if (const auto reduced = ReduceFraction(dividend, divisor)) {
    return FloorDiv(reduced->first, reduced->second);
  }
  const Polynomial top(dividend);
  const Polynomial bottom(divisor);
  if (const Polynomial common(std::gcd(top.Content(), bottom.Content()));
      common.constant_term() > 1) {
    return FloorDiv(Normalize(top.DivideWithRemainder(common).first),
                    Normalize(bottom.DivideWithRemainder(common).first));
  }
  auto [whole, rest] = top.DivideWithRemainder(bottom);
  // Long division may take one divisor too many, and leave a negative rest.
  const bool borrow = rest.constant_term() < 0;
  const Dim remainder = Normalize(rest.Add(bottom, borrow ? 1 : 0));
  if (RangeOf(remainder).low >= 0 && Or(Eq(divisor, 0), Lt(remainder, divisor)).is_true()) {
    return Normalize(whole.Add(borrow ? -1 : 0));
  }
  return ArenaOf(divisor).InternAtom(AtomKind::kQuotient, {dividend, divisor});
}

Dim FloorDivSimplified(Dim a, Dim b) {
  if (b.node() != nullptr) return DivideBySymbolic(a, b);
  if (a.node() == nullptr || b.offset() == 0 || b.offset() == 1) return FloorDiv(a, b);
  return b.offset() < 0 ? FloorDiv(-a, -b) : DivideByPositive(a, b.offset());
}

Dim CeilDivSimplified(Dim a, Dim b) {
  if (const auto reduced = b.node() == nullptr ? std::nullopt : ReduceFraction(a, b)) {
    return CeilDiv(reduced->first, reduced->second);
  }
  const Dim rounded_up = Ge(b, 0).is_true() ? FloorDiv(a + (b - 1), b) : Dim();
  return rounded_up.known() ? rounded_up : -FloorDiv(-a, b);
}

Dim TruncDivSimplified(Dim a, Dim b) {
  const Dim floor = FloorDiv(a, b);
  const bool divisor_is_positive = Ge(b, 0).is_true();
  if ((divisor_is_positive && Ge(a, 0).is_true()) || floor * b == a) return floor;
  if (divisor_is_positive) return FloorDiv(Max(a, 0), b) - FloorDiv(Max(-a, 0), b);
  if (Le(b, 0).is_true() && Ge(-b, 0).is_true()) return -TruncDiv(a, -b);
  // The two roundings have one sign, and truncation is the one nearer to 0.
  return Max(floor, 0) + Min(CeilDiv(a, b), 0);
}

Dim Divide(DimOperation operation, Dim a, Dim b, Wide (*numbers)(Wide, Wide),
           Dim (*formulas)(Dim, Dim)) {
  if (!a.known() || !b.known() || b == 0) return {};
  if (b == 1 || a == 0) return a;
  if (a.node() == nullptr && b.node() == nullptr) return FromWide(numbers(a.offset(), b.offset()));
  return ArenaOf(a, b).Memoize(operation, a, b, formulas);
}

}  // namespace

Dim FloorDiv(Dim a, Dim b) {
  return Divide(DimOperation::kFloorDiv, a, b, FloorQuotient, FloorDivSimplified);
}

Dim CeilDiv(Dim a, Dim b) {
  return Divide(DimOperation::kCeilDiv, a, b, CeilQuotient, CeilDivSimplified);
}

Dim TruncDiv(Dim a, Dim b) {
  return Divide(
      DimOperation::kTruncDiv, a, b, [](Wide x, Wide y) { return x / y; }, TruncDivSimplified);
}

Dim Mod(Dim a, Dim b) {
  if (a.constant() && b.constant() && b != 0) return FloorRemainder(a.offset(), b.offset());
  return a - (b * FloorDiv(a, b));
}

}  // namespace bbc::core
