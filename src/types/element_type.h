#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace bbc::core {

// Numbered as ONNX's TensorProto.DataType.
enum class ElementType : std::uint8_t {
  kUndefined,
  kF32,
  kU8,
  kI8,
  kU16,
  kI16,
  kI32,
  kI64,
  kString,
  kBool,
  kF16,
  kF64,
  kU32,
  kU64,
  kC64,
  kC128,
  kBF16,
  kF8E4M3FN,
  kF8E4M3FNUZ,
  kF8E5M2,
  kF8E5M2FNUZ,
  kU4,
  kI4,
  kF4E2M1,
  kF8E8M0,
  kU2,
  kI2,
  kF6E2M3,
  kF6E3M2,
};
inline constexpr int kLastElementType = static_cast<int>(ElementType::kF6E3M2);

// Nothing for 0 and for codes that ONNX does not define.
std::optional<ElementType> ElementTypeFromCode(std::int64_t code);
// "f32"
std::string_view NameOf(ElementType type);
// 0 for strings.
int BitWidth(ElementType type);
bool IsInteger(ElementType type);
bool IsSigned(ElementType type);
bool IsFloat(ElementType type);

}  // namespace bbc::core
