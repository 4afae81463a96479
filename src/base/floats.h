#pragma once

#include <cstdint>
#include <optional>

// Narrow floats by their bits. `_Float16` would need a newer libgcc than some systems have.
namespace bbc::core {

// Rounds to the nearest float of IEEE layout, ties to even. Nothing if a finite value overflows.
std::optional<std::uint64_t> FloatBits(double value, int width, int fraction_bits);

double DecodeHalf(std::uint64_t bits);

}  // namespace bbc::core
