#pragma once

#include <cstdint>
#include <limits>
#include <optional>

// What can be known about one integer: its range and its residue.
namespace bbc::core {

// Holds any sum or product of two int64s.
using Wide = __int128;

// As the end of a range: there is none.
inline constexpr std::int64_t kNoLowerEnd = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kNoUpperEnd = std::numeric_limits<std::int64_t>::max();

constexpr bool FitsInt64(Wide value) { return value >= kNoLowerEnd && value <= kNoUpperEnd; }
constexpr Wide Magnitude(Wide value) { return value < 0 ? -value : value; }

constexpr Wide FloorQuotient(Wide a, Wide b) {
  const Wide quotient = a / b;
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}
constexpr Wide CeilQuotient(Wide a, Wide b) { return -FloorQuotient(-a, b); }
constexpr std::int64_t FloorRemainder(Wide a, std::int64_t b) {
  return static_cast<std::int64_t>(a - (FloorQuotient(a, b) * b));
}

// Inclusive. An end that does not fit is widened, so every operation stays sound.
struct IntRange {
  std::int64_t low = kNoLowerEnd;
  std::int64_t high = kNoUpperEnd;

  static IntRange Between(Wide low, Wide high);
  static IntRange Only(std::int64_t value) { return Between(value, value); }

  bool has_low() const { return low != kNoLowerEnd; }
  bool has_high() const { return high != kNoUpperEnd; }
  bool is_point() const { return low == high; }
  bool operator==(const IntRange&) const = default;
};

IntRange operator+(IntRange a, IntRange b);
IntRange operator*(IntRange a, IntRange b);
IntRange Intersect(IntRange a, IntRange b);
IntRange Hull(IntRange a, IntRange b);
// Of floor(a / b), for the values of `b` other than 0.
IntRange QuotientRange(IntRange a, IntRange b);

// The value is `remainder` modulo `modulus`. Modulus 0 fixes the value, and 1 says nothing.
struct Residue {
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;

  static Residue Of(Wide modulus, Wide remainder);
  static Residue Only(std::int64_t value) { return Of(0, value); }

  std::optional<std::int64_t> Modulo(std::int64_t divisor) const;
  bool Admits(Wide value) const;
  bool operator==(const Residue&) const = default;
};

Residue operator+(Residue a, Residue b);
Residue operator*(Residue a, Residue b);
Residue Intersect(Residue a, Residue b);
Residue Hull(Residue a, Residue b);
// The residue of x, given that of `factor * x`.
Residue DivideResidue(Residue product, std::int64_t factor);

}  // namespace bbc::core
