#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/model.h"

namespace bbc::core {

struct DecodedType {
  DeclaredType type;  // Without its shape, which needs a place to live.
  std::optional<std::vector<DeclaredDim>> dims;
  std::string_view encoded_shape;  // The innermost TensorShapeProto.
};

// Reads a TypeProto.
DecodedType DecodeType(std::string_view encoded);

}  // namespace bbc::core
