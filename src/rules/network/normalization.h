#pragma once

#include "solve/rule.h"

namespace bbc::core {

// The rule of LayerNormalization and RMSNormalization, which ONNX Runtime also has at opsets
// where ONNX does not.
void NormalizeTrailingAxes(RuleContext& context);

}  // namespace bbc::core
