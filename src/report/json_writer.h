#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace bbc::core {

// Writes one JSON object. Inside an array, keys are ignored.
class JsonWriter {
 public:
  enum class Layout : std::uint8_t { kIndented, kOneLine };
  using Members = absl::FunctionRef<void()>;

  // The object whose members `write` adds, with a final newline.
  static std::string Document(Layout layout, absl::FunctionRef<void(JsonWriter&)> write);

  void Object(std::string_view key, Members members);
  void Array(std::string_view key, Members items);
  void String(std::string_view key, std::string_view value);
  void Strings(std::string_view key, std::span<const std::string> values);
  void Int(std::string_view key, std::int64_t value);
  void Count(std::string_view key, std::uint64_t value);
  void Bool(std::string_view key, bool value);
  // Leaves the member out if the value is empty.
  void StringIfAny(std::string_view key, std::string_view value);

  // An array with one object for each item, whose members `write(json, item)` adds.
  template <typename Items, typename Write>
  void Objects(std::string_view key, const Items& items, const Write& write) {
    Array(key, [&] {
      for (const auto& item : items) Object("", [&] { write(*this, item); });
    });
  }

 private:
  explicit JsonWriter(Layout layout) : layout_(layout) {}

  void Member(std::string_view key, std::string_view json);
  void Fill(Members members, char close);
  void BreakLine();

  Layout layout_;
  std::string text_;
  std::size_t depth_ = 0;
  bool first_ = true;
  bool in_array_ = false;
};

}  // namespace bbc::core
