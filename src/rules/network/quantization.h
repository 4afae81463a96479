#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Also the rules of the ops of these names in com.microsoft.
void QuantizeLinear(RuleContext& context);
void DequantizeLinear(RuleContext& context);

}  // namespace bbc::core
