#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "solve/rule.h"

// Axes as a node writes them, which may count from the end.
namespace bbc::core {

// The axis in 0..rank-1; fails if there is none. `what` names it, such as "axis" or "perm".
int NormalizeAxis(std::int64_t axis, int rank, std::string_view what = "axis");
// Each in 0..rank-1. Fails if one is out of range or repeated.
Ints DistinctAxes(const Ints& axes, int rank);
// 0..count-1
Ints LeadingAxes(std::size_t count);
// The `axes` attribute as distinct axes; by default, all.
Ints AxesOrAll(const RuleContext& context, int rank);

}  // namespace bbc::core
