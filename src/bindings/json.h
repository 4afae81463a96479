#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/notation.h"

// JSON that keeps the place of each value and every repeated key, which protobuf's parser drops.
namespace bbc::core {

inline constexpr std::size_t kMaxJsonBytes = std::size_t{16} << 20;
inline constexpr int kMaxJsonValues = 1'000'000;
inline constexpr int kMaxJsonDepth = 32;

struct JsonValue {
  enum class Kind : std::uint8_t { kNull, kBool, kNumber, kString, kList, kObject };

  Kind kind = Kind::kNull;
  std::string text;              // A string's contents; a number or a bool as it is written.
  std::vector<JsonValue> items;  // Of a list, or the members of an object, in order.
  std::string key;               // Of a member.
  std::size_t offset = 0;
  std::size_t key_offset = 0;
  bool incomplete = false;  // A member was reported and taken out.

  // Null if there is no such member.
  const JsonValue* Find(std::string_view member) const;
};

// Takes a trailing comma. Offsets count bytes.
Parsed<JsonValue> ParseJson(std::string_view text);

}  // namespace bbc::core
