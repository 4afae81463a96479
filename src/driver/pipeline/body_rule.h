#pragma once

#include "solve/rule.h"

namespace bbc::core {

// The rule of an op that has none: solves the function by which ONNX defines it, as a model of its
// own, and takes over its shapes and requirements. Without such a function, the op is unknown.
void TypeThroughBody(RuleContext& context);

}  // namespace bbc::core
