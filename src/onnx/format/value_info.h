#pragma once

#include <string_view>

#include "onnx/format/tags.h"

namespace bbc::core {

struct ValueInfo {
  std::string_view name;
  std::string_view type;  // Its TypeProto.
};

inline ValueInfo DecodeValueInfo(std::string_view encoded) {
  ValueInfo info;
  for (FieldReader field(encoded); field.Next();) {
    if (field.tag() == tags::kValueInfoName) info.name = field.bytes();
    if (field.tag() == tags::kValueInfoType) info.type = field.bytes();
  }
  return info;
}

}  // namespace bbc::core
