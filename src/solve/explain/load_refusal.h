#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Whether ONNX's own inference, which runtimes run on every subgraph when they load a model, is
// sure to refuse this node with no help from bbc. It compares only ranks and constant dims, and
// only for some ops.
bool IsRefusedAtLoad(const RuleContext& context);

}  // namespace bbc::core
