#pragma once

#include <cstdint>

#include "dims/dim.h"
#include "dims/expr/polynomial.h"

namespace bbc::core {

// The dim for a polynomial whose atoms are simplified, after the rewrites that span terms.
Dim Normalize(Polynomial polynomial);

struct PolynomialFraction {
  Polynomial numerator;
  std::int64_t denominator = 1;
};

// The same value without the quotients whose remainder is known: if H is even, `3*(H//2)` is 3*H
// over 2. Dims that differ only in how they spell exact divisions agree in this form.
PolynomialFraction ClearExactQuotients(Dim dim);

}  // namespace bbc::core
