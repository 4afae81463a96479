#pragma once

#include <cstdint>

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

// Unknown fields, and those of other wire types, hold bytes.
FieldLayout LayoutOf(Message message, std::uint32_t tag);

}  // namespace bbc::core
