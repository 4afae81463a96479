#pragma once

#include <vector>

#include "compilation/compilation.h"

namespace bbc::core {

// The values that no rewrite may change, since something outside the graph relies on them.
std::vector<ValueId> ValuesToPin(const Compilation& compilation, const Solution& solution);

}  // namespace bbc::core
