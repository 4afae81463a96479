#pragma once

#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

// Whether ONNX's own inference, told the shapes of the node's operands, would refuse the node or
// give it other shapes than it has when it runs. ONNX Runtime and ONNX's checker both use it.
bool IsMisinferred(const Model& model, const Solution& solution, NodeId node);

}  // namespace bbc::core
