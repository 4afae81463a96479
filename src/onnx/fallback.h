#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Types a node with libonnx's inference function for its op.
void InferWithLibonnx(RuleContext& context);

}  // namespace bbc::core
