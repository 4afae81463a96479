#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Whether ONNX's own inference, which runtimes run on every branch when they load a model, is sure
// to refuse this node. It compares only ranks and constant dims, and only for some ops.
bool InferenceRefuses(const RuleContext& context);

}  // namespace bbc::core
