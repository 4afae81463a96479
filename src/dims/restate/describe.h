#pragma once

#include <optional>

#include "dims/dim.h"
#include "dims/expr/node.h"

namespace bbc::core {

// An equivalent of a condition on one symbol that speaks only of its bounds and its remainder,
// if a short one exists.
std::optional<Cond> DescribeSoleSymbol(const CondNode& condition);

}  // namespace bbc::core
