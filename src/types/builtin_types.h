#pragma once

#include <vector>

#include "types/lattice.h"

namespace bbc::core {

// In the order of their ids: `any`, the tensor leaves by ONNX code, then the rest.
std::vector<TypeNode> BuiltinTypes();

}  // namespace bbc::core
