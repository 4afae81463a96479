#pragma once

#include <vector>

#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

struct CacheInput {
  ValueId value;
  int token_axis = 0;  // From the end, if it is negative.
};

// The inputs of the main graph that a decoder returns with new tokens added. They are found by
// their shapes and uses, and never by their names.
std::vector<CacheInput> FindCacheInputs(const Model& model, const Solution& solution);

}  // namespace bbc::core
