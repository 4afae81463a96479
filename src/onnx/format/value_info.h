#pragma once

#include <string_view>

#include "onnx/format/field_reader.h"
#include "onnx/format/tags.h"

namespace bbc::core {

inline constexpr std::string_view kWithheldShapeKey = "bbc.shape";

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

// For a field of a ValueInfoProto.
inline bool IsWithheldShape(const FieldReader& field) {
  return field.tag() == tags::kValueInfoMetadata &&
         FindField(field.bytes(), tags::kEntryKey) == kWithheldShapeKey;
}

}  // namespace bbc::core
