#include "base/floats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bbc::core {

std::optional<std::uint64_t> FloatBits(double value, int width, int fraction_bits) {
  const int bias = (1 << (width - fraction_bits - 2)) - 1;
  const std::uint64_t sign = std::signbit(value) ? std::uint64_t{1} << (width - 1) : 0;
  const std::uint64_t infinity = static_cast<std::uint64_t>((2 * bias) + 1) << fraction_bits;
  if (std::isnan(value)) return infinity | (std::uint64_t{1} << (fraction_bits - 1));
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(value == 0 ? -bias : std::ilogb(value), 1 - bias);
  const auto significand = static_cast<std::uint64_t>(
      std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
  // The significand's leading bit adds the missing one to the exponent.
  const std::uint64_t bits =
      (static_cast<std::uint64_t>(exponent + bias - 1) << fraction_bits) + significand;
  return bits < infinity ? std::optional(sign | bits) : std::nullopt;
}

double DecodeHalf(std::uint64_t bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude =
      std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity()
                              : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace bbc::core
