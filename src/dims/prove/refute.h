#pragma once

#include <span>

#include "dims/expr/node.h"

namespace bbc::core {

// True only if, where `facts` hold, `condition` can never have the truth value `holds`.
// Each monomial becomes a variable of a linear system, with what defines its atoms as further
// constraints; disjunctions, min, max and broadcast are split into cases. The effort is bounded.
bool Refute(const CondNode& condition, bool holds, std::span<const CondNode* const> facts);

}  // namespace bbc::core
