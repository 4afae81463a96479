#pragma once

#include "driver/stored.h"
#include "onnx/emit.h"
#include "passes/compilation.h"

namespace bbc::core {

// All that the artifact of a compilation without errors has beyond its types.
Stamps StampsOf(const Compilation& compilation, RecordedDims earlier_dims);

}  // namespace bbc::core
