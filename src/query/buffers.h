#pragma once

#include <cstdint>
#include <vector>

#include "bbc/typed_model.h"
#include "check/calls/input_sizes.h"
#include "compilation/compilation.h"
#include "ir/model.h"

// Alias analysis of the main graph, and the memory that follows from it.
namespace bbc::core {

std::vector<Buffer> BuffersOf(const Compilation& compilation);

// For a model with a main graph.
PeakMemory PeakMemoryAt(const Compilation& compilation, const InputSizes& sizes);

std::uint64_t WeightBytes(const Model& model);

}  // namespace bbc::core
