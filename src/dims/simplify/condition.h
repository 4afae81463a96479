#pragma once

#include <span>

#include "dims/dim.h"
#include "dims/expr/node.h"

namespace bbc::core {

// `kind` is one of the four comparisons.
Cond MakeComparison(CondKind kind, Dim a, Dim b);
// `kind` is kAnd or kOr.
Cond MakeJunction(CondKind kind, std::span<const Cond> parts);

}  // namespace bbc::core
