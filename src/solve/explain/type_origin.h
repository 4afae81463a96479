#pragma once

#include <string>

#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

// "the weight `w`", "the input `x`", or the node that makes the value.
std::string NameSource(const Model& model, ValueId value);

// Completes "its type comes from ...". Empty if nothing decided it.
std::string NameTypeOrigin(const Model& model, const Solution& solution, const TypeOrigin& origin);

}  // namespace bbc::core
