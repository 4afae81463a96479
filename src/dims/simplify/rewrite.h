#pragma once

#include "dims/dim.h"
#include "dims/expr/node.h"

namespace bbc::core {

// As Simplify, but having learned this very condition does not make it true.
Cond RebuildCondition(const CondNode& condition);

}  // namespace bbc::core
