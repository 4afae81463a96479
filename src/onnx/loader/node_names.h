#pragma once

#include "onnx/loader/loading.h"

namespace bbc::core {

// Reports the nodes of one graph that share a name, where ONNX Runtime refuses that.
void CheckNodeNames(Loading& loading);

}  // namespace bbc::core
