#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/model.h"

namespace bbc::core {

struct DecodedType {
  DeclaredType type;  // Without its shape, which needs a place to live.
  std::optional<std::vector<DeclaredDim>> dims;
  std::string_view encoded_shape;  // The innermost TensorShapeProto.
};

// Whether the field is a member of TypeProto's `oneof`.
bool IsKindTag(std::uint32_t tag);
// The tag and payload of the member that is set.
std::pair<std::uint32_t, std::string_view> ChosenKind(std::string_view encoded);

// Reads a TypeProto.
DecodedType DecodeType(std::string_view encoded);

}  // namespace bbc::core
