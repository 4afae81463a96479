#include "dims/text/names.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"

namespace bbc::core {
namespace {

constexpr auto kReservedWords = std::to_array<std::string_view>(
    {"False", "None",   "True",      "and",   "as",   "assert",   "async",  "await",
     "break", "class",  "broadcast", "def",   "del",  "continue", "elif",   "else",
     "for",   "except", "finally",   "from",  "if",   "global",   "import", "in",
     "is",    "lambda", "max",       "min",   "not",  "nonlocal", "or",     "pass",
     "raise", "return", "try",       "while", "with", "yield"});

// The letters of the Latin, Greek, Cyrillic, Armenian, Hebrew, Arabic, Devanagari, Thai, Georgian,
// Japanese, Chinese and Korean scripts.
constexpr auto kLetterBlocks = std::to_array<std::pair<char32_t, char32_t>>(
    {{0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2AF},    {0x388, 0x38A},   {0x38E, 0x3A1},
     {0x3A3, 0x3F5},   {0x400, 0x481},   {0x48A, 0x52F},   {0x531, 0x556},   {0x561, 0x586},
     {0x5D0, 0x5EA},   {0x620, 0x64A},   {0x904, 0x939},   {0xE01, 0xE30},   {0x10D0, 0x10FA},
     {0x1E00, 0x1EFF}, {0x3041, 0x3096}, {0x30A1, 0x30FA}, {0x30FC, 0x30FE}, {0x3400, 0x4DBF},
     {0x4E00, 0x9FFF}, {0xAC00, 0xD7A3}});

// The bytes of the first character if it may stand in an identifier, else 0.
std::size_t WordCharacterLength(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return absl::ascii_isalnum(lead) || lead == '_' ? 1 : 0;
  const std::size_t length = lead < 0xE0 ? 2 : 3;
  if (lead < 0xC2 || lead >= 0xF0 || text.size() < length) return 0;
  char32_t code = lead & (length == 2 ? 0x1FU : 0x0FU);
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) return 0;
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool overlong = length == 3 && code < 0x800;
  const auto holds_code = [&](auto block) { return block.first <= code && code <= block.second; };
  return !overlong && std::ranges::any_of(kLetterBlocks, holds_code) ? length : 0;
}

}  // namespace

std::size_t WordLength(std::string_view text) {
  std::size_t length = 0;
  while (const std::size_t next = WordCharacterLength(text.substr(length))) length += next;
  return length;
}

std::vector<std::string_view> NamesIn(std::string_view formula) {
  std::vector<std::string_view> names;
  while (!formula.empty()) {
    const std::string_view word = formula.substr(0, WordLength(formula));
    formula.remove_prefix(std::max<std::size_t>(word.size(), 1));
    if (word.empty() || absl::ascii_isdigit(static_cast<unsigned char>(word[0]))) continue;
    if (std::ranges::find(kReservedWords, word) == kReservedWords.end()) names.push_back(word);
  }
  return names;
}

std::string MakeIdentifier(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    const std::size_t length = WordLength(text);
    if (length != 0 && !name.empty()) name += '_';
    name += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  if (name.empty()) return "dim";
  if (absl::ascii_isdigit(static_cast<unsigned char>(name[0]))) return "dim_" + name;
  if (std::ranges::find(kReservedWords, name) != kReservedWords.end()) name += '_';
  return name;
}

}  // namespace bbc::core
