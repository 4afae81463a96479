#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Also the rule of the op of that name in com.microsoft.
void GridSample(RuleContext& context);

}  // namespace bbc::core
