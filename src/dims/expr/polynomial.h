#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "dims/dim.h"
#include "dims/expr/node.h"

namespace bbc::core {

// A polynomial over atoms as a plain value. Its arithmetic interns nothing and uses nothing that
// was learned. Overflow makes it invalid, and so is all that is computed from it.
class Polynomial {
 public:
  Polynomial() = default;  // Zero.
  explicit Polynomial(Dim dim);
  explicit Polynomial(Term term);

  bool valid() const { return valid_; }
  bool is_zero() const { return valid_ && terms_.empty(); }
  // In order, so a constant term is last.
  std::span<const Term> terms() const { return terms_; }
  std::span<const Term> variable_terms() const;
  std::int64_t constant_term() const;
  std::int64_t CoefficientOf(const Monomial& monomial) const;
  // The greatest common divisor of the coefficients.
  std::int64_t Content() const;

  // Divided by its content.
  Polynomial Primitive() const;

  // Adds `scale * other`.
  Polynomial& Add(const Polynomial& other, std::int64_t scale = 1);
  Polynomial& Add(Dim dim, std::int64_t scale = 1) { return Add(Polynomial(dim), scale); }
  Polynomial Scaled(std::int64_t scale) const;
  Polynomial operator*(const Polynomial& other) const;

  // A pair (a, b) for which this is `a * atom + b`, and no term of `b` has the factor `atom`.
  std::pair<Polynomial, Polynomial> Collect(const Atom* atom) const;
  // A pair (q, r) for which this is `q * divisor + r`, with as much in `q` as can go there.
  std::pair<Polynomial, Polynomial> DivideWithRemainder(const Polynomial& divisor) const;
  std::optional<Polynomial> DivideExactly(const Polynomial& divisor) const;
  // Two factors, neither a constant, if any are found.
  std::optional<std::pair<Polynomial, Polynomial>> Factor() const;

 private:
  static Polynomial Invalid() { return Polynomial(Dim()); }
  Polynomial Times(const Term& term) const;

  absl::InlinedVector<Term, 4> terms_;
  bool valid_ = true;
};

}  // namespace bbc::core
