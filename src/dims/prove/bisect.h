#pragma once

#include "dims/expr/node.h"
#include "dims/prove/sweep.h"

namespace bbc::core {

// As SweepSoleSymbol, for a condition that is not linear in its symbol: it is proven or refuted for
// stretches of values, and evaluated between them. The period is 1.
Sweep BisectSoleSymbol(const CondNode& condition);

}  // namespace bbc::core
