#pragma once

#include "bbc/cost.h"
#include "check/calls/input_sizes.h"
#include "compilation/compilation.h"
#include "query/memory/buffers.h"

namespace bbc::core {

// For a model with a main graph and no errors. Without `sizes`, only constants have a value.
Cost CostOf(const Compilation& compilation, const MemoryLayout& layout, const InputSizes* sizes);

}  // namespace bbc::core
