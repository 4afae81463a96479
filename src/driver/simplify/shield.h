#pragma once

#include <vector>

#include "compilation/compilation.h"

namespace bbc::core {

// A runtime infers shapes from constants too, so a rewrite may tell it what an artifact would
// withhold. For the hazards that are left in `after`, this gives the values of `before` that must
// stay as they are. `parents` has, for each node of `after`, its node in `before`, or none.
std::vector<ValueId> ValuesThatShield(const Compilation& before, const Compilation& after,
                                      const IdVector<NodeId, NodeId>& parents);

}  // namespace bbc::core
