#pragma once

#include <cstdint>

#include "onnx/emit.h"
#include "onnx/emitter/rope.h"

namespace bbc::core {

// Where the weights go that a rewrite made from external ones.
enum class ComputedWeights : std::uint8_t {
  kInline,
  kExternal,  // Until it is relocated, each has no location, and its loan's number as its offset.
};

// The artifact's ModelProto. It borrows from the model.
Rope WriteModel(const Emission& emission, ComputedWeights computed = ComputedWeights::kInline);

}  // namespace bbc::core
