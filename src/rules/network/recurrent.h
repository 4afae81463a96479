#pragma once

#include "solve/rule.h"

namespace bbc::core {

struct RecurrentCell {
  int gates = 1;
  bool transposed_weights = false;  // The gates are on the weights' last axis.
};

// The rule of RNN, GRU, LSTM and ops with the same leading inputs.
Rule RecurrentRule(RecurrentCell cell);

}  // namespace bbc::core
