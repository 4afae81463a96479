#include "onnx/format/conversion.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <variant>
#include <vector>

#include "base/floats.h"
#include "fmt/format.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/tags.h"
#include "onnx/format/tensor_data.h"

namespace bbc::core {
namespace {

long double Widened(const Number& number) {
  return std::visit([](auto value) { return static_cast<long double>(value); }, number);
}

std::optional<std::uint64_t> BitsOf(const Number& number, ElementType type) {
  const long double value = Widened(number);
  if (type == ElementType::kF64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (type == ElementType::kF32) return FloatBits(static_cast<double>(value), 32, 23);
  if (type == ElementType::kF16) return FloatBits(static_cast<double>(value), 16, 10);
  if (type == ElementType::kBF16) return FloatBits(static_cast<double>(value), 16, 7);
  const int digits = type == ElementType::kBool ? 1 : BitWidth(type) - (IsSigned(type) ? 1 : 0);
  const long double end = std::ldexp(1.0L, digits);
  if (std::trunc(value) != value || value >= end || value < (IsSigned(type) ? -end : 0)) {
    return std::nullopt;
  }
  return value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                   : static_cast<std::uint64_t>(value);
}

bool DescribesData(std::uint32_t tag) {
  return tag == tags::kTensorElement || tag == tags::kTensorRaw || IsTypedDataTag(tag) ||
         tag == tags::kTensorExternalData || tag == tags::kTensorLocation;
}

}  // namespace

std::optional<std::string> FindMisfit(const Tensor& tensor, ElementType type,
                                      const WeightFiles& files) {
  const auto numbers = tensor.sparse ? std::nullopt : ReadNumbers(tensor.encoded, files);
  if (!numbers || !HoldsNumbers(type)) return fmt::format("{} data", NameOf(tensor.element));
  for (const Number& number : *numbers) {
    if (BitsOf(number, type)) continue;
    if (tensor.element == ElementType::kF32) {
      return fmt::to_string(static_cast<float>(Widened(number)));
    }
    return std::visit([](auto value) { return fmt::to_string(value); }, number);
  }
  return std::nullopt;
}

std::string ConvertTensor(const Tensor& tensor, ElementType type, const WeightFiles& files) {
  const int width = BitWidth(type);
  std::string raw;
  std::size_t bit = 0;
  for (const Number& number : ReadNumbers(tensor.encoded, files).value_or(std::vector<Number>())) {
    const std::uint64_t bits = BitsOf(number, type).value_or(0) << (64 - width) >> (64 - width);
    if (bit % 8 == 0) {
      raw.append(reinterpret_cast<const char*>(&bits), std::max(width / 8, 1));
    } else {
      raw.back() = static_cast<char>(static_cast<std::uint8_t>(raw.back()) | (bits << (bit % 8)));
    }
    bit += width;
  }
  std::string converted;
  for (FieldReader field(tensor.encoded); field.Next();) {
    if (!DescribesData(field.tag())) converted += field.encoded();
  }
  PutInteger(converted, tags::kTensorElement, static_cast<std::uint64_t>(type));
  PutBytes(converted, tags::kTensorRaw, raw);
  return converted;
}

}  // namespace bbc::core
