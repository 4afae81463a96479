#include "dims/expr/polynomial.h"

#include <algorithm>
#include <compare>
#include <cstddef>
#include <iterator>
#include <numeric>

namespace bbc::core {
namespace {

constexpr std::size_t kMaxProductTerms = std::size_t{4} * kMaxDimSize;

// The least int64 is refused as the coefficient of a variable, so that any can be negated.
bool FitsCoefficient(Wide value, const Monomial& factors) {
  return FitsInt64(value) && (factors.empty() || value != kNoLowerEnd);
}

std::optional<Term> DivideTerm(const Term& dividend, const Term& divisor) {
  const Wide coefficient = Wide{dividend.coefficient} / divisor.coefficient;
  if (coefficient * divisor.coefficient != dividend.coefficient || !FitsInt64(coefficient) ||
      !std::ranges::includes(dividend.factors, divisor.factors, kInOrder)) {
    return std::nullopt;
  }
  Term quotient = {.coefficient = static_cast<std::int64_t>(coefficient)};
  std::ranges::set_difference(dividend.factors, divisor.factors,
                              std::back_inserter(quotient.factors), kInOrder);
  return quotient;
}

}  // namespace

Polynomial::Polynomial(Dim dim) : valid_(dim.known()) {
  if (dim.node() != nullptr) terms_.assign(dim.node()->terms.begin(), dim.node()->terms.end());
  if (dim.offset() != 0) terms_.push_back({.coefficient = dim.offset()});
}

Polynomial::Polynomial(Term term) {
  if (term.coefficient != 0) terms_.push_back(std::move(term));
}

std::span<const Term> Polynomial::variable_terms() const {
  return terms().first(terms_.size() - (constant_term() == 0 ? 0 : 1));
}

std::int64_t Polynomial::constant_term() const {
  return !terms_.empty() && terms_.back().factors.empty() ? terms_.back().coefficient : 0;
}

std::int64_t Polynomial::CoefficientOf(const Monomial& monomial) const {
  const auto found = std::ranges::find(terms_, monomial, &Term::factors);
  return found == terms_.end() ? 0 : found->coefficient;
}

std::int64_t Polynomial::Content() const {
  std::int64_t content = 0;
  for (const Term& term : terms_) {
    if (term.coefficient == kNoLowerEnd) return 1;
    content = std::gcd(content, term.coefficient);
  }
  return content;
}

Polynomial Polynomial::Primitive() const {
  const std::int64_t content = Content();
  Polynomial primitive = *this;
  for (Term& term : primitive.terms_) term.coefficient /= content;
  return primitive;
}

Polynomial& Polynomial::Add(const Polynomial& other, std::int64_t scale) {
  if (!valid_ || !other.valid_) return *this = Invalid();
  decltype(terms_) sum;
  auto mine = terms_.begin();
  for (const Term& term : other.terms_) {
    while (mine != terms_.end() && Order(mine->factors, term.factors) < 0) sum.push_back(*mine++);
    Wide coefficient = Wide{term.coefficient} * scale;
    if (mine != terms_.end() && mine->factors == term.factors) coefficient += (mine++)->coefficient;
    if (!FitsCoefficient(coefficient, term.factors)) return *this = Invalid();
    if (coefficient != 0) sum.push_back({static_cast<std::int64_t>(coefficient), term.factors});
  }
  sum.insert(sum.end(), mine, terms_.end());
  terms_ = std::move(sum);
  return *this;
}

Polynomial Polynomial::Scaled(std::int64_t scale) const {
  Polynomial scaled;
  scaled.Add(*this, scale);
  return scaled;
}

// Multiplying by one monomial keeps the order of the terms.
Polynomial Polynomial::Times(const Term& term) const {
  Polynomial product;
  for (const Term& mine : terms_) {
    Term& next = product.terms_.emplace_back();
    std::ranges::merge(mine.factors, term.factors, std::back_inserter(next.factors), kInOrder);
    const Wide coefficient = Wide{mine.coefficient} * term.coefficient;
    if (!FitsCoefficient(coefficient, next.factors) || std::ssize(next.factors) > kMaxDimSize) {
      return Invalid();
    }
    next.coefficient = static_cast<std::int64_t>(coefficient);
  }
  return product;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  if (!valid_ || !other.valid_ || terms_.size() * other.terms_.size() > kMaxProductTerms) {
    return Invalid();
  }
  Polynomial product;
  for (const Term& term : other.terms_) product.Add(Times(term));
  return product;
}

std::pair<Polynomial, Polynomial> Polynomial::Collect(const Atom* atom) const {
  return DivideWithRemainder(Polynomial(atom->dim()));
}

std::pair<Polynomial, Polynomial> Polynomial::DivideWithRemainder(const Polynomial& divisor) const {
  if (divisor.terms_.empty()) return {Invalid(), Invalid()};
  Polynomial quotient;
  Polynomial rest = *this;
  // A step changes only the term that it cancels and those after it.
  for (std::size_t next = 0; next < rest.terms_.size();) {
    if (quotient.terms_.size() > kMaxProductTerms || rest.terms_.size() > kMaxProductTerms) {
      return {Invalid(), Invalid()};
    }
    if (std::optional<Term> step = DivideTerm(rest.terms_[next], divisor.terms_[0])) {
      rest.Add(divisor.Times(*step), -1);
      quotient.terms_.push_back(*std::move(step));
    } else {
      ++next;
    }
  }
  if (!rest.valid_) return {Invalid(), Invalid()};
  return {std::move(quotient), std::move(rest)};
}

std::optional<Polynomial> Polynomial::DivideExactly(const Polynomial& divisor) const {
  auto [quotient, rest] = DivideWithRemainder(divisor);
  return rest.is_zero() ? std::optional(std::move(quotient)) : std::nullopt;
}

// Finds a factor that is an atom, or that multiplies an atom in which this is linear. Sizes are
// products of sums of few symbols, and this takes those apart.
std::optional<std::pair<Polynomial, Polynomial>> Polynomial::Factor() const {
  if (terms_.empty() || terms_[0].factors.size() < 2) return std::nullopt;
  for (const Atom* atom : terms_[0].factors) {
    auto [cofactor, rest] = Collect(atom);
    if (rest.is_zero()) return std::pair(Polynomial(atom->dim()), std::move(cofactor));
    Polynomial factor = cofactor.Primitive();
    if (std::optional<Polynomial> other = DivideExactly(factor)) {
      return std::pair(std::move(factor), *std::move(other));
    }
  }
  return std::nullopt;
}

}  // namespace bbc::core
