#include "onnx/format/tensor_data.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <system_error>

#include "absl/strings/numbers.h"
#include "base/checked.h"
#include "base/floats.h"
#include "onnx/format/file.h"
#include "onnx/format/tags.h"

namespace bbc::core {
namespace {

static_assert(std::endian::native == std::endian::little, "tensor data is read in place");

std::uint32_t TypedFieldOf(ElementType element) {
  switch (element) {
    case ElementType::kF32:
    case ElementType::kC64:
      return tags::kTensorFloats;
    case ElementType::kF64:
    case ElementType::kC128:
      return tags::kTensorDoubles;
    case ElementType::kI64:
      return tags::kTensorInt64s;
    case ElementType::kU32:
    case ElementType::kU64:
      return tags::kTensorUint64s;
    case ElementType::kString:
      return tags::kTensorStrings;
    default:
      return tags::kTensorInt32s;
  }
}

void DecodeExternalEntry(std::string_view entry, TensorFields& tensor) {
  const std::string_view key = FindField(entry, tags::kEntryKey);
  const std::string_view value = FindField(entry, tags::kEntryValue);
  if (key == "location") tensor.location = value;
  if (key == "offset") tensor.offset = value;
  if (key == "length") tensor.length = value;
}

std::int64_t CountRun(std::uint32_t tag, std::string_view run) {
  if (tag == tags::kTensorStrings) return 1;
  if (tag == tags::kTensorFloats) return std::ssize(run) / 4;
  if (tag == tags::kTensorDoubles) return std::ssize(run) / 8;
  return CountVarints(run);
}

// The typed field's entries, laid out as raw data.
std::string TypedDataAsRaw(std::string_view encoded, ElementType element) {
  const std::uint32_t tag = TypedFieldOf(element);
  std::string raw;
  std::vector<std::uint64_t> entries;
  for (FieldReader field(encoded); field.Next();) {
    if (!IsEntryOf(tag, field.tag())) continue;
    if (tag == tags::kTensorFloats || tag == tags::kTensorDoubles) {
      raw += field.bytes();
    } else {
      AppendVarints(field.bytes(), entries);
    }
  }
  const int entry_size = std::max(BitWidth(element) / 8, 1);
  for (const std::uint64_t& entry : entries) {
    raw.append(reinterpret_cast<const char*>(&entry), entry_size);
  }
  return raw;
}

std::string ReadExternalData(const TensorFields& tensor, const WeightFiles& files,
                             std::int64_t size) {
  const auto file = files.find(tensor.location);
  const auto offset = ParseByteCount(tensor.offset);
  if (file == files.end() || !offset) return {};
  // Whoever writes an artifact, or ends a check, reports a file that has changed.
  try {
    return file->second.Open().Read(*offset, size);
  } catch (const std::system_error&) {
    return {};
  } catch (const FileChanged&) {
    return {};
  }
}

}  // namespace

bool IsTypedDataTag(std::uint32_t tag) {
  return std::ranges::any_of(
      std::array{tags::kTensorFloats, tags::kTensorInt32s, tags::kTensorStrings,
                 tags::kTensorInt64s, tags::kTensorDoubles, tags::kTensorUint64s},
      [&](std::uint32_t field) { return IsEntryOf(field, tag); });
}

TensorFields DecodeTensor(std::string_view encoded) {
  TensorFields tensor;
  for (FieldReader field(encoded); field.Next();) {
    switch (field.tag()) {
      case tags::kTensorDims:
      case Packed(tags::kTensorDims):
        AppendVarints(field.bytes(), tensor.dims);
        break;
      case tags::kTensorElement:
        tensor.element_code = field.int32();
        break;
      case tags::kTensorSegment:
        tensor.segmented = true;
        break;
      case tags::kTensorName:
        tensor.name = field.bytes();
        break;
      case tags::kTensorRaw:
        tensor.raw = field.bytes();
        tensor.has_raw = true;
        break;
      case tags::kTensorExternalData:
        DecodeExternalEntry(field.bytes(), tensor);
        break;
      case tags::kTensorLocation:
        // Protobuf passes over a value that the enum does not have.
        if (field.int32() == 0 || field.int32() == 1) tensor.external = field.int32() == 1;
        break;
      default:
        tensor.has_typed_data |= IsTypedDataTag(field.tag());
    }
  }
  return tensor;
}

std::optional<std::int64_t> RawSize(ElementType element, std::int64_t count) {
  const int width = BitWidth(element);
  if (width == 0) return count;
  if (width >= 8) return CheckedMul(count, width / 8);
  return (count / 8 * width) + (((count % 8 * width) + 7) / 8);
}

std::int64_t TypedEntriesNeeded(ElementType element, std::int64_t count) {
  if (element == ElementType::kC64 || element == ElementType::kC128) return 2 * count;
  const int width = BitWidth(element);
  // Elements share an entry only if they fill a byte evenly.
  return width == 2 || width == 4 ? RawSize(element, count).value_or(0) : count;
}

std::int64_t CountTypedEntries(std::string_view encoded, ElementType element) {
  const std::uint32_t tag = TypedFieldOf(element);
  std::int64_t total = 0;
  for (FieldReader field(encoded); field.Next();) {
    if (IsEntryOf(tag, field.tag())) total += CountRun(tag, field.bytes());
  }
  return total;
}

std::optional<std::int64_t> ParseByteCount(std::string_view text) {
  std::int64_t count = 0;
  if (!text.empty() && (!absl::SimpleAtoi(text, &count) || count < 0)) return std::nullopt;
  return count;
}

bool HoldsNumbers(ElementType element) {
  return element == ElementType::kBool || IsInteger(element) ||
         (IsFloat(element) && BitWidth(element) >= 16);
}

Number DecodeNumber(ElementType element, std::uint64_t bits) {
  switch (element) {
    case ElementType::kF64:
      return std::bit_cast<double>(bits);
    case ElementType::kF32:
      return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
    case ElementType::kBF16:
      return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16))};
    case ElementType::kF16:
      return DecodeHalf(bits);
    case ElementType::kU64:
      return bits;
    default:
      const int unused = 64 - BitWidth(element);
      return IsSigned(element) ? static_cast<std::int64_t>(bits << unused) >> unused
                               : static_cast<std::int64_t>((bits << unused) >> unused);
  }
}

std::optional<std::string_view> ReadRawData(const TensorFields& tensor, std::string_view encoded,
                                            const WeightFiles& files, std::string& copy) {
  const auto element = ElementTypeFromCode(tensor.element_code);
  const auto count = CheckedProduct(tensor.dims);
  if (!element || !count || *count < 0) return std::nullopt;
  const auto size = RawSize(*element, *count);
  if (!size) return std::nullopt;

  std::string_view raw = tensor.raw;
  if (tensor.external || raw.empty()) {
    copy = tensor.external ? ReadExternalData(tensor, files, *size)
                           : TypedDataAsRaw(encoded, *element);
    raw = copy;
  }
  return std::ssize(raw) == *size ? std::optional(raw) : std::nullopt;
}

std::optional<std::vector<Number>> ReadNumbers(std::string_view encoded, const WeightFiles& files) {
  const TensorFields tensor = DecodeTensor(encoded);
  const auto element = ElementTypeFromCode(tensor.element_code);
  const auto count = CheckedProduct(tensor.dims);
  if (!element || !HoldsNumbers(*element) || !count) return std::nullopt;
  std::string copy;
  const std::optional<std::string_view> raw = ReadRawData(tensor, encoded, files, copy);
  if (!raw) return std::nullopt;

  const int width = BitWidth(*element);
  std::vector<Number> numbers;
  numbers.reserve(*count);
  for (std::int64_t bit = 0; bit < *count * width; bit += width) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &(*raw)[bit / 8], std::max(width / 8, 1));
    numbers.push_back(DecodeNumber(*element, bits >> (bit % 8)));
  }
  return numbers;
}

}  // namespace bbc::core
