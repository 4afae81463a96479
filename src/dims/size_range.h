#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bbc/types.h"
#include "dims/dim.h"

namespace bbc::core {

// The same sizes, with a `max` that is one of them. A range that is not valid stays as it is.
SizeRange Tightened(SizeRange range);

// "8", "1..512", "32..1024:32"; "9 or more" if it has no end.
std::string ToString(const SizeRange& range);

// That `dim` is one of the sizes.
std::vector<Cond> Within(Dim dim, const SizeRange& range);

// Whether the condition says no more than `dim >= n` or `dim <= n`, for a symbol and a number.
bool IsBoundOn(Dim dim, Cond condition);

// A range among `sizes` throughout which a condition on one symbol holds: the longest that is
// found, but multiples of the step are worth one size more. Nothing if none is found.
std::optional<SizeRange> LongestRangeWhere(Cond condition, const SizeRange& sizes);

}  // namespace bbc::core
