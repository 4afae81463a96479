#pragma once

#include "onnx/emit.h"
#include "passes/compilation.h"

namespace bbc::core {

// All that the artifact of a compilation without errors has beyond its types.
Stamps StampsOf(const Compilation& compilation);

}  // namespace bbc::core
