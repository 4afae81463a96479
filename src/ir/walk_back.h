#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "ir/model.h"

namespace bbc::core {

enum class WalkStep : std::uint8_t {
  kOn,     // Go on to the operands of the value's producer.
  kPrune,  // Leave those aside.
  kFound,
};

enum class WalkEnd : std::uint8_t { kFound, kNotFound, kTooFar };

// Visits `start` and the values that it is computed from, each once and nearest first, within one
// body. Arithmetic on sizes is short, so it gives up where it would run through the network itself.
WalkEnd WalkBack(const Model& model, std::span<const ValueId> start,
                 absl::FunctionRef<WalkStep(ValueId)> visit);

// The tensor whose sizes `value` holds, if it is the result of a Shape or a Size.
ValueId MeasuredBy(const Model& model, ValueId value);

}  // namespace bbc::core
