#include "base/json_quoted.h"

#include <charconv>
#include <cstdint>

#include "fmt/format.h"

namespace bbc::core {
namespace {

// JSON spells a code point past U+FFFF as two escapes.
std::string SurrogatePair(std::string_view hex) {
  std::uint32_t point = 0;
  std::from_chars(hex.data(), hex.data() + hex.size(), point, 16);
  point -= 0x10000;
  return fmt::format("\\u{:04x}\\u{:04x}", 0xd800 + (point >> 10U), 0xdc00 + (point & 0x3ffU));
}

}  // namespace

std::string JsonQuoted(std::string_view text) {
  // Apart from \xNN and \UNNNNNNNN, fmt's escapes are JSON's.
  const std::string quoted = fmt::format("{:?}", text);
  std::string json;
  json.reserve(quoted.size());
  for (std::size_t i = 0; i < quoted.size(); ++i) {
    if (quoted[i] == '#' && quoted[i + 1] == '#') {
      json += R"(\u0023)";
    } else if (quoted[i] != '\\') {
      json += quoted[i];
    } else if (const char kind = quoted[++i]; kind == 'x') {
      json += R"(\u00)";
    } else if (kind == 'U') {
      json += SurrogatePair(std::string_view(quoted).substr(i + 1, 8));
      i += 8;
    } else {
      json += {'\\', kind};
    }
  }
  return json;
}

}  // namespace bbc::core
