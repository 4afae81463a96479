#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "onnx/format/field_reader.h"

// How the messages of onnx.proto nest, for code that walks a whole model.
namespace bbc::core {

enum class Message : std::uint8_t {
  kFlat,  // Any message that holds only strings and single numbers.
  kModel,
  kTraining,
  kFunction,
  kGraph,
  kAnnotation,
  kNode,
  kDeviceUse,
  kSharding,
  kDeviceGroup,
  kShardedDim,
  kAttribute,
  kTensor,
  kSparseTensor,
  kValueInfo,
  kType,
  kTensorType,
  kContainerType,
  kMapType,
  kShape,
};

// What a length-delimited field holds.
struct FieldLayout {
  enum Holds : std::uint8_t { kBytes, kVarints, kFloats, kDoubles, kMessages, kOneMessage };

  Holds holds = kBytes;
  Message message = Message::kFlat;

  bool is_message() const { return holds == kMessages || holds == kOneMessage; }
};

inline constexpr std::size_t kMessageCount = static_cast<std::size_t>(Message::kShape) + 1;
inline constexpr std::uint32_t kFieldNumbers = 32;
using FieldLayouts = std::array<std::array<FieldLayout, kFieldNumbers>, kMessageCount>;
extern const FieldLayouts kFieldLayouts;

// Unknown fields, and those of other wire types, hold bytes.
inline FieldLayout LayoutOf(Message message, std::uint32_t tag) {
  const std::uint32_t number = tag >> 3;
  if (tag != BytesTag(number) || number >= kFieldNumbers) return {};
  return kFieldLayouts[static_cast<std::size_t>(message)][number];
}

}  // namespace bbc::core
