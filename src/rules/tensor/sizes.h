#pragma once

#include <cstdint>

#include "solve/rule.h"

// Reasoning about sizes that goes beyond one proof.
namespace bbc::core::tensor_rules {

// Whether `a` is `b` times a formula, and so is 0 wherever `b` is.
bool IsMultipleOf(Dim a, Dim b);
// Whether `b` is 0 wherever `a` is.
bool ZeroImpliesZero(Dim a, Dim b);

// Whether `value` lies within -limit..limit, if need be under a new assumption.
bool StaysWithin(RuleContext& context, Dim value, std::int64_t limit);

}  // namespace bbc::core::tensor_rules
