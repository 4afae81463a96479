#pragma once

#include <cstdint>

#include "bbc/simplification.h"
#include "ir/model.h"

namespace bbc::core {

// As Simplification counts them.
std::int64_t BytesOfGraphs(const Model& model);

Simplification Summarise(const Model& before, const Model& after);

}  // namespace bbc::core
