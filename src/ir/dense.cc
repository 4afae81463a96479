#include "ir/dense.h"
#include "base/floats.h"

#include <utility>
#include <vector>

namespace bbc::core {
namespace {

template <typename Stored, typename Given>
std::string StoredAs(std::span<const Given> values) {
  std::string bytes(values.size() * sizeof(Stored), '\0');
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stored = static_cast<Stored>(values[i]);
    std::memcpy(&bytes[i * sizeof stored], &stored, sizeof stored);
  }
  return bytes;
}

std::string HalfBytes(std::span<const double> values) {
  std::vector<std::uint64_t> bits;
  bits.reserve(values.size());
  for (const double value : values) {
    bits.push_back(FloatBits(value, 16, 10).value_or(value < 0 ? 0xFC00 : 0x7C00));  // Or infinity.
  }
  return StoredAs<std::uint16_t, std::uint64_t>(bits);
}

std::string IntegerBytes(ElementType element, std::span<const std::int64_t> values) {
  if (element == ElementType::kBool) return StoredAs<bool>(values);
  switch (BitWidth(element)) {
    case 8:
      return StoredAs<std::uint8_t>(values);
    case 16:
      return StoredAs<std::uint16_t>(values);
    case 32:
      return StoredAs<std::uint32_t>(values);
    default:
      return StoredAs<std::int64_t>(values);
  }
}

}  // namespace

Dense Dense::Viewing(ElementType element, Ints dims, std::string_view bytes) {
  Dense dense;
  dense.element_ = element;
  dense.width_ = BitWidth(element) / 8;
  dense.dims_ = std::move(dims);
  dense.bytes_ = bytes;
  return dense;
}

Dense Dense::Owning(ElementType element, Ints dims, std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  Dense dense = Viewing(element, std::move(dims), *owner);
  dense.owner_ = std::move(owner);
  return dense;
}

Dense Dense::OfInts(ElementType element, Ints dims, std::span<const std::int64_t> values) {
  return Owning(element, std::move(dims), IntegerBytes(element, values));
}

Dense Dense::OfReals(ElementType element, Ints dims, std::span<const double> values) {
  if (element == ElementType::kF16) {
    return Owning(element, std::move(dims), HalfBytes(values));
  }
  return Owning(element, std::move(dims),
                element == ElementType::kF32 ? StoredAs<float>(values) : StoredAs<double>(values));
}

std::int64_t Dense::IntAt(std::int64_t position) const {
  switch (element_) {
    case ElementType::kBool:
      return At<std::uint8_t>(position) != 0 ? 1 : 0;
    case ElementType::kI8:
      return At<std::int8_t>(position);
    case ElementType::kU8:
      return At<std::uint8_t>(position);
    case ElementType::kI16:
      return At<std::int16_t>(position);
    case ElementType::kU16:
      return At<std::uint16_t>(position);
    case ElementType::kI32:
      return At<std::int32_t>(position);
    case ElementType::kU32:
      return At<std::uint32_t>(position);
    default:
      return At<std::int64_t>(position);
  }
}

double Dense::RealAt(std::int64_t position) const {
  if (element_ == ElementType::kF16) return DecodeHalf(At<std::uint16_t>(position));
  return element_ == ElementType::kF32 ? At<float>(position) : At<double>(position);
}

Ints Dense::AllInts() const {
  Ints values(count());
  for (std::int64_t i = 0; i < count(); ++i) values[i] = IntAt(i);
  return values;
}

Dense Dense::Reshaped(Ints dims) const {
  Dense reshaped = *this;
  reshaped.dims_ = std::move(dims);
  return reshaped;
}

}  // namespace bbc::core
