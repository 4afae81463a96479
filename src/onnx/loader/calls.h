#pragma once

#include "onnx/loader/loading.h"

namespace bbc::core {

// Reports and marks each call that recurses or passes kMaxCallDepth.
void CheckCalls(Loading& loading);

}  // namespace bbc::core
