#include "dims/expr/integers.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace bbc::core {
namespace {

// Keeps the products of Residue's arithmetic well inside Wide.
constexpr Wide kLargestModulus = Wide{1} << 40;

Wide WideGcd(Wide a, Wide b) {
  while (b != 0) a = std::exchange(b, a % b);
  return Magnitude(a);
}

// `value` and `modulus` are coprime.
Wide ModularInverse(Wide value, Wide modulus) {
  Wide inverse = 1;
  Wide next = 0;
  while (modulus != 0) {
    const Wide quotient = FloorQuotient(value, modulus);
    value = std::exchange(modulus, value - (quotient * modulus));
    inverse = std::exchange(next, inverse - (quotient * next));
  }
  return inverse;
}

// A missing end is past int64 on its side, and stays so when multiplied by anything but 0.
Wide WideEnd(std::int64_t end) { return end == kNoUpperEnd ? Wide{end} + 1 : Wide{end}; }

}  // namespace

IntRange IntRange::Between(Wide low, Wide high) {
  return {.low = static_cast<std::int64_t>(std::clamp<Wide>(low, kNoLowerEnd, kNoUpperEnd - 1)),
          .high = static_cast<std::int64_t>(std::clamp<Wide>(high, kNoLowerEnd + 1, kNoUpperEnd))};
}

IntRange operator+(IntRange a, IntRange b) {
  return IntRange::Between(a.has_low() && b.has_low() ? Wide{a.low} + b.low : kNoLowerEnd,
                           a.has_high() && b.has_high() ? Wide{a.high} + b.high : kNoUpperEnd);
}

IntRange operator*(IntRange a, IntRange b) {
  const auto [low, high] =
      std::minmax({WideEnd(a.low) * WideEnd(b.low), WideEnd(a.low) * WideEnd(b.high),
                   WideEnd(a.high) * WideEnd(b.low), WideEnd(a.high) * WideEnd(b.high)});
  return IntRange::Between(low, high);
}

IntRange Intersect(IntRange a, IntRange b) {
  return {.low = std::max(a.low, b.low), .high = std::min(a.high, b.high)};
}

IntRange Hull(IntRange a, IntRange b) {
  return {.low = std::min(a.low, b.low), .high = std::max(a.high, b.high)};
}

IntRange QuotientRange(IntRange a, IntRange b) {
  if (b.low < 0 || b.high <= 0) return {};
  const Wide least = std::max<std::int64_t>(b.low, 1);
  const Wide most = WideEnd(b.high);
  return IntRange::Between(
      a.has_low() ? FloorQuotient(a.low, a.low < 0 ? least : most) : kNoLowerEnd,
      a.has_high() ? FloorQuotient(a.high, a.high < 0 ? most : least) : kNoUpperEnd);
}

Residue Residue::Of(Wide modulus, Wide remainder) {
  if (modulus == 0 && Magnitude(remainder) < kNoUpperEnd) {
    return {.modulus = 0, .remainder = static_cast<std::int64_t>(remainder)};
  }
  if (modulus == 0 || Magnitude(modulus) > kLargestModulus) return {};
  const auto positive = static_cast<std::int64_t>(Magnitude(modulus));
  return {.modulus = positive, .remainder = FloorRemainder(remainder, positive)};
}

std::optional<std::int64_t> Residue::Modulo(std::int64_t divisor) const {
  if (modulus % divisor != 0) return std::nullopt;
  return FloorRemainder(remainder, divisor);
}

bool Residue::Admits(Wide value) const {
  return modulus == 0 ? value == remainder : FloorRemainder(value, modulus) == remainder;
}

Residue operator+(Residue a, Residue b) {
  return Residue::Of(WideGcd(a.modulus, b.modulus), Wide{a.remainder} + b.remainder);
}

Residue operator*(Residue a, Residue b) {
  const Wide mixed = WideGcd(Wide{a.modulus} * b.remainder, Wide{b.modulus} * a.remainder);
  return Residue::Of(WideGcd(Wide{a.modulus} * b.modulus, mixed), Wide{a.remainder} * b.remainder);
}

Residue Intersect(Residue a, Residue b) {
  if (a.modulus == 0 || b.modulus == 1) return a;
  if (b.modulus == 0 || a.modulus == 1) return b;
  // The value is a.remainder + a.modulus * steps.
  const Residue steps =
      DivideResidue(Residue::Of(b.modulus, Wide{b.remainder} - a.remainder), a.modulus);
  const Residue both = (steps * Residue::Only(a.modulus)) + Residue::Only(a.remainder);
  return both.modulus == 1 ? a : both;
}

Residue Hull(Residue a, Residue b) {
  return Residue::Of(WideGcd(WideGcd(a.modulus, b.modulus), Wide{a.remainder} - b.remainder),
                     a.remainder);
}

Residue DivideResidue(Residue product, std::int64_t factor) {
  const Wide common = WideGcd(product.modulus, factor);
  if (product.remainder % common != 0) return {};
  if (product.modulus == 0) return Residue::Only(product.remainder / factor);
  const Wide modulus = product.modulus / common;
  return Residue::Of(modulus,
                     product.remainder / common * ModularInverse(factor / common, modulus));
}

}  // namespace bbc::core
