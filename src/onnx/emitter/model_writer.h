#pragma once

#include "onnx/emit.h"
#include "onnx/emitter/rope.h"

namespace bbc::core {

// The artifact's ModelProto. It borrows from the model.
Rope WriteModel(const Emission& emission);

}  // namespace bbc::core
