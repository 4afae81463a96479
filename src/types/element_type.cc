#include "types/element_type.h"

#include <array>

namespace bbc::core {
namespace {

enum class Family : std::uint8_t { kOther, kSigned, kUnsigned, kFloat };

struct Traits {
  std::string_view name;
  int bits;
  Family family;
};

constexpr std::array<Traits, kLastElementType + 1> kTraits = {{
    {"?", 0, Family::kOther},          {"f32", 32, Family::kFloat},
    {"u8", 8, Family::kUnsigned},      {"i8", 8, Family::kSigned},
    {"u16", 16, Family::kUnsigned},    {"i16", 16, Family::kSigned},
    {"i32", 32, Family::kSigned},      {"i64", 64, Family::kSigned},
    {"string", 0, Family::kOther},     {"bool", 8, Family::kOther},
    {"f16", 16, Family::kFloat},       {"f64", 64, Family::kFloat},
    {"u32", 32, Family::kUnsigned},    {"u64", 64, Family::kUnsigned},
    {"c64", 64, Family::kOther},       {"c128", 128, Family::kOther},
    {"bf16", 16, Family::kFloat},      {"f8e4m3fn", 8, Family::kFloat},
    {"f8e4m3fnuz", 8, Family::kFloat}, {"f8e5m2", 8, Family::kFloat},
    {"f8e5m2fnuz", 8, Family::kFloat}, {"u4", 4, Family::kUnsigned},
    {"i4", 4, Family::kSigned},        {"f4e2m1", 4, Family::kFloat},
    {"f8e8m0", 8, Family::kFloat},     {"u2", 2, Family::kUnsigned},
    {"i2", 2, Family::kSigned},        {"f6e2m3", 6, Family::kFloat},
    {"f6e3m2", 6, Family::kFloat},
}};

const Traits& TraitsOf(ElementType type) { return kTraits[static_cast<std::size_t>(type)]; }

}  // namespace

std::optional<ElementType> ElementTypeFromCode(std::int64_t code) {
  if (code < 1 || code > kLastElementType) return std::nullopt;
  return static_cast<ElementType>(code);
}

std::string_view NameOf(ElementType type) { return TraitsOf(type).name; }
int BitWidth(ElementType type) { return TraitsOf(type).bits; }
bool IsInteger(ElementType type) {
  return IsSigned(type) || TraitsOf(type).family == Family::kUnsigned;
}
bool IsSigned(ElementType type) { return TraitsOf(type).family == Family::kSigned; }
bool IsFloat(ElementType type) { return TraitsOf(type).family == Family::kFloat; }

}  // namespace bbc::core
