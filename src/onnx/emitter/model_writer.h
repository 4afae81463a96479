#pragma once

#include <string_view>

#include "onnx/emit.h"
#include "onnx/emitter/rope.h"

namespace bbc::core {

// The artifact's ModelProto. It borrows from the model. `weights_prefix` is put before the location
// of each external tensor.
Rope WriteModel(const Emission& emission, std::string_view weights_prefix = {});

}  // namespace bbc::core
