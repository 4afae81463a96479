#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr std::array<const Check*, 0> kSlotChecks = {};

}  // namespace bbc::core::checks
