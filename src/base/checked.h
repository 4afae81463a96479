#pragma once

#include <cstdint>
#include <optional>
#include <span>

// Integer arithmetic that answers nothing where it would overflow.
namespace bbc::core {

constexpr std::optional<std::int64_t> CheckedAdd(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::nullopt : std::optional(sum);
}

constexpr std::optional<std::int64_t> CheckedSub(std::int64_t a, std::int64_t b) {
  std::int64_t difference = 0;
  return __builtin_sub_overflow(a, b, &difference) ? std::nullopt : std::optional(difference);
}

constexpr std::optional<std::int64_t> CheckedMul(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
}

// A factor of 0 gives 0, however large the others are.
constexpr std::optional<std::int64_t> CheckedProduct(std::span<const std::int64_t> factors) {
  std::optional<std::int64_t> product = 1;
  for (const std::int64_t factor : factors) {
    if (factor == 0) return 0;
    if (product) product = CheckedMul(*product, factor);
  }
  return product;
}

}  // namespace bbc::core
