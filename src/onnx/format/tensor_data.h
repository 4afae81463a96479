#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "onnx/format/weight_files.h"
#include "types/element_type.h"
#include "types/shape.h"

// How a TensorProto holds its elements.
namespace bbc::core {

struct TensorFields {
  std::string_view name;
  std::int64_t element_code = 0;
  Ints dims;
  std::string_view raw;
  bool has_raw = false;
  bool has_typed_data = false;  // In float_data, int64_data and the like.
  bool segmented = false;
  bool external = false;
  std::string_view location;
  std::string_view offset;
  std::string_view length;
};
TensorFields DecodeTensor(std::string_view encoded);

// Whether the field is float_data, int64_data or the like.
bool IsTypedDataTag(std::uint32_t tag);

// The size of `count` elements as raw or external data. Nothing on overflow.
std::optional<std::int64_t> RawSize(ElementType element, std::int64_t count);

// How many entries the typed field of `element` needs for `count` elements.
std::int64_t TypedEntriesNeeded(ElementType element, std::int64_t count);

// How many it has.
std::int64_t CountTypedEntries(std::string_view encoded, ElementType element);

// An offset or length of external data, which is 0 if left out.
std::optional<std::int64_t> ParseByteCount(std::string_view text);

// A tensor's data in the raw layout: a part of `encoded`, or else all of `copy`. Nothing if it is
// missing or of the wrong size. Not for strings.
std::optional<std::string_view> ReadRawData(const TensorFields& tensor, std::string_view encoded,
                                            const WeightFiles& files, std::string& copy);

// Only a u64 is held unsigned.
using Number = std::variant<std::int64_t, std::uint64_t, double>;

// Integers, bools, and floats of 16 bits or more.
bool HoldsNumbers(ElementType element);

// Nothing if the type holds no numbers, or the data is missing or of the wrong size.
std::optional<std::vector<Number>> ReadNumbers(std::string_view encoded, const WeightFiles& files);

// The number that an element with these low bits stands for.
Number DecodeNumber(ElementType element, std::uint64_t bits);

}  // namespace bbc::core
