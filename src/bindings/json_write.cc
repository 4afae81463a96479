#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_quoted.h"
#include "bindings/json.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

constexpr std::size_t kJsonLineWidth = 80;

// A list or an object. `gap` stands between two items, `before` and `after` inside the brackets.
template <typename WriteItem>
std::string JsonItemsText(const JsonValue& value, std::string_view gap, std::string_view before,
                          std::string_view after, const WriteItem& write_item) {
  const bool object = value.kind == JsonValue::Kind::kObject;
  std::vector<std::string> items;
  items.reserve(value.items.size());
  for (const JsonValue& item : value.items) {
    items.push_back((object ? JsonQuoted(item.key) + ": " : "") + write_item(item));
  }
  return fmt::format("{}{}{}{}{}", object ? '{' : '[', before, fmt::join(items, gap), after,
                     object ? '}' : ']');
}

std::string IndentedJsonText(const JsonValue& value, const std::string& margin) {
  std::string line = WriteJson(value);
  const bool is_root = margin.size() == 1;
  if (value.items.empty() || (!is_root && margin.size() + line.size() <= kJsonLineWidth)) {
    return line;
  }
  const std::string inner = margin + "  ";
  return JsonItemsText(value, "," + inner, inner, margin,
                       [&](const JsonValue& item) { return IndentedJsonText(item, inner); });
}

}  // namespace

std::string WriteJson(const JsonValue& value) {
  switch (value.kind) {
    case JsonValue::Kind::kNull:
      return "null";
    case JsonValue::Kind::kString:
      return JsonQuoted(value.text);
    case JsonValue::Kind::kList:
    case JsonValue::Kind::kObject:
      return JsonItemsText(value, ", ", "", "", WriteJson);
    default:
      return value.text;
  }
}

std::string WriteIndentedJson(const JsonValue& value) {
  return IndentedJsonText(value, "\n") + "\n";
}

}  // namespace bbc::core
