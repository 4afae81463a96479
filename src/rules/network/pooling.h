#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Check a pool over an image with channels first, and give its result.
Shape PooledShape(RuleContext& context, const Shape& image);
Shape GloballyPooledShape(RuleContext& context, const Shape& image);

// The rules of pools over their first input.
void Pool(RuleContext& context);
void GlobalPool(RuleContext& context);

}  // namespace bbc::core
