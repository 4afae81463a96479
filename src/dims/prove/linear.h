#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bbc::core {

inline constexpr std::size_t kMaxLinearVariables = 24;

// `coefficients . variables + constant` is at least 0, or is 0.
struct LinearConstraint {
  std::array<std::int64_t, kMaxLinearVariables> coefficients = {};
  std::int64_t constant = 0;
  bool equality = false;
};

// True only if no integers satisfy all the constraints, which use the first `width` variables.
// It is Fourier-Motzkin elimination with rounding, and gives up once it has used all `effort`, of
// which each row that it reads or derives takes one.
bool IsInfeasible(std::span<const LinearConstraint> constraints, std::size_t width, int& effort);

}  // namespace bbc::core
