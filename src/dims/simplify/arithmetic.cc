#include "dims/simplify/arithmetic.h"

#include <numeric>
#include <optional>
#include <utility>

#include "base/checked.h"
#include "dims/expr/arena.h"
#include "dims/prove/bounds.h"

namespace bbc::core {
namespace {

constexpr int kMaxSumRewrites = 16;

Dim WithOffset(const DimNode* node, std::optional<std::int64_t> offset) {
  return offset ? Dim(node, *offset) : Dim();
}

// `4*(H//8)` is `H//2` where 8 divides H, and `n*(x//n)` is `x` where n divides x.
std::optional<Polynomial> CancelExactQuotient(const Polynomial& sum, const Term& term,
                                              const Atom& quotient) {
  const Dim dividend = quotient.operands[0];
  const Dim divisor = quotient.operands[1];
  if (divisor.node() != nullptr) {
    if (!ArenaOf(quotient).knowledge().About(quotient.node).exact_quotient) return std::nullopt;
    auto [cofactor, rest] = sum.Collect(&quotient);
    const std::optional<Polynomial> times = cofactor.DivideExactly(Polynomial(divisor));
    if (!times) return std::nullopt;
    return rest.Add(*times * Polynomial(dividend));
  }
  const std::int64_t common = std::gcd(term.coefficient, divisor.offset());
  const std::optional<std::int64_t> remainder =
      common == 1 ? std::nullopt : KnownRemainder(quotient);
  if (!remainder) return std::nullopt;
  const Polynomial cofactor =
      Polynomial(Term{term.coefficient / common, term.factors}).Collect(&quotient).first;
  const Polynomial reduced(FloorDiv(dividend - *remainder, divisor.offset() / common));
  return Polynomial(sum).Add(Polynomial(term), -1).Add(cofactor * reduced);
}

std::optional<Polynomial> CancelExactQuotients(const Polynomial& sum) {
  for (const Term& term : sum.variable_terms()) {
    for (const Atom* atom : term.factors) {
      if (atom->kind != AtomKind::kQuotient) continue;
      if (!ArenaOf(*atom).knowledge().knows_divisibility()) return std::nullopt;
      std::optional<Polynomial> cancelled = CancelExactQuotient(sum, term, *atom);
      if (cancelled && cancelled->valid()) return cancelled;
    }
  }
  return std::nullopt;
}

// An atom and its complement add up to `total`: they are the halves of a size, or the least and
// the greatest of a pair.
struct Complement {
  Dim other;
  Polynomial total;
  bool preferred = false;  // The one to keep in a sum that has both.
};

std::optional<Complement> ComplementOf(const Atom& atom) {
  const DimOperands& operands = atom.operands;
  if (const auto divisor = atom.constant_divisor(); divisor && *divisor % 2 == 0) {
    const std::int64_t half = *divisor / 2;
    return Complement{FloorDiv(operands[0] + half, *divisor),
                      Polynomial(FloorDiv(operands[0], half)), operands[0].offset() >= half};
  }
  if (!atom.is_extremum() || operands.size() != 2) return std::nullopt;
  return Complement{ArenaOf(atom).InternAtom(DualExtremum(atom.kind), operands),
                    Polynomial(operands[0]).Add(operands[1]), atom.kind == AtomKind::kMax};
}

// Trades an atom for its complement where that leaves fewer terms, or one of the two only:
// `S - S//2` is `(S + 1)//2`, and `S - min(S, 1)` is `max(S, 1) - 1`.
std::optional<Polynomial> TradeForComplement(const Polynomial& sum, const Atom& atom) {
  const std::optional<Complement> complement = ComplementOf(atom);
  if (!complement || complement->other.node() == nullptr) return std::nullopt;
  const Atom* other = complement->other.node()->atom();
  auto [cofactor, rest] = sum.Collect(&atom);
  const bool has_both = other != nullptr && !rest.Collect(other).first.is_zero();
  rest.Add(cofactor * Polynomial(complement->total).Add(complement->other, -1));
  const bool better =
      has_both ? complement->preferred : rest.variable_terms().size() < sum.variable_terms().size();
  return better && rest.valid() ? std::optional(std::move(rest)) : std::nullopt;
}

std::optional<Polynomial> TradeComplements(const Polynomial& sum) {
  if (sum.variable_terms().size() < 2) return std::nullopt;
  for (const Term& term : sum.variable_terms()) {
    for (const Atom* atom : term.factors) {
      if (std::optional<Polynomial> traded = TradeForComplement(sum, *atom)) return traded;
    }
  }
  return std::nullopt;
}

// The offsets stay outside, so that one memo entry serves them all.
Dim AddNodes(DimOperation operation, Dim a, Dim b, std::optional<std::int64_t> offset) {
  if (!offset) return {};
  const Dim left = a.node() == nullptr ? Dim(0) : Dim(a.node(), 0);
  const Dim sum = ArenaOf(b).Memoize(operation, left, Dim(b.node(), 0), [&](Dim x, Dim y) {
    return Normalize(Polynomial(x).Add(y, operation == DimOperation::kAdd ? 1 : -1));
  });
  return sum + *offset;
}

const Atom* FindExactQuotient(const Polynomial& polynomial) {
  for (const Term& term : polynomial.terms()) {
    for (const Atom* atom : term.factors) {
      if (KnownRemainder(*atom)) return atom;
    }
  }
  return nullptr;
}

}  // namespace

Dim Normalize(Polynomial polynomial) {
  for (int rewrites = 0; rewrites < kMaxSumRewrites; ++rewrites) {
    std::optional<Polynomial> rewritten = CancelExactQuotients(polynomial);
    if (!rewritten) rewritten = TradeComplements(polynomial);
    if (!rewritten) break;
    polynomial = *std::move(rewritten);
  }
  const Dim dim = InternAsWritten(polynomial);
  if (dim.node() == nullptr) return dim;
  const IntRange range = RangeOf(dim);
  return range.is_point() ? Dim(range.low) : dim;
}

PolynomialFraction ClearExactQuotients(Dim dim) {
  PolynomialFraction fraction = {.numerator = Polynomial(dim)};
  while (const Atom* quotient = FindExactQuotient(fraction.numerator)) {
    const std::int64_t divisor = quotient->operands[1].offset();
    const Polynomial multiple(quotient->operands[0] - KnownRemainder(*quotient).value_or(0));
    const auto [cofactor, rest] = fraction.numerator.Collect(quotient);
    Polynomial numerator = (cofactor * multiple).Add(rest, divisor);
    const std::optional<std::int64_t> denominator = CheckedMul(fraction.denominator, divisor);
    if (!numerator.valid() || !denominator) break;
    fraction = {.numerator = std::move(numerator), .denominator = *denominator};
  }
  return fraction;
}

Dim operator+(Dim a, Dim b) {
  if (!a.known() || !b.known()) return {};
  const std::optional<std::int64_t> offset = CheckedAdd(a.offset(), b.offset());
  if (a.node() == nullptr) return WithOffset(b.node(), offset);
  if (b.node() == nullptr) return WithOffset(a.node(), offset);
  return AddNodes(DimOperation::kAdd, a, b, offset);
}

Dim operator-(Dim a, Dim b) {
  if (!a.known() || !b.known()) return {};
  const std::optional<std::int64_t> offset = CheckedSub(a.offset(), b.offset());
  if (b.node() == nullptr) return WithOffset(a.node(), offset);
  if (a.node() == b.node()) return WithOffset(nullptr, offset);
  return AddNodes(DimOperation::kSubtract, a, b, offset);
}

Dim operator-(Dim a) { return Dim(0) - a; }

Dim operator*(Dim a, Dim b) {
  if (!a.known() || !b.known()) return {};
  if (a.node() == nullptr && b.node() == nullptr) {
    return WithOffset(nullptr, CheckedMul(a.offset(), b.offset()));
  }
  if (a == 1 || b == 0) return b;
  if (b == 1 || a == 0) return a;
  return ArenaOf(a, b).Memoize(DimOperation::kMultiply, a, b, [](Dim x, Dim y) {
    return Normalize(Polynomial(x) * Polynomial(y));
  });
}

Dim Product(std::span<const Dim> factors) {
  Dim product = 1;
  for (const Dim factor : factors) {
    if (factor == 0) return 0;
    product = product * factor;
  }
  return product;
}

}  // namespace bbc::core
