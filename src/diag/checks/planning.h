#pragma once

#include <array>

#include "diag/check.h"

namespace bbc::core::checks {

inline constexpr Check kSizeOverflow{
    "size-overflow", Level::kError, "At the given sizes, a size does not fit in 64 bits.",
    "A dim, the bytes of a tensor or those of all live tensors pass 2^63 - 1, so no runtime can "
    "hold them. Use smaller sizes."};

inline constexpr Check kCannotPlan{
    "cannot-plan", Level::kError, "No arena can be planned as asked.",
    "One plan for all sizes needs a range for each open input dim, within which the derived shapes "
    "hold. The alignment must be a power of two. A recording has no main graph to plan."};

inline constexpr Check kUnplannedBuffer{
    "unplanned-buffer", Level::kWarning, "A value has no place in the arena.",
    "Its size has no known bound, so the runtime must allocate it. If data decides the size, "
    "promise a bound with `--dim NAME=0..MOST`. Only a plan gives this warning."};

inline constexpr std::array kPlanningChecks = {&kSizeOverflow, &kCannotPlan, &kUnplannedBuffer};

}  // namespace bbc::core::checks
