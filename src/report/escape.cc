#include "report/escape.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxWordBytes = 240;
constexpr std::size_t kMaxLineBytes = 2000;
constexpr std::size_t kMaxContinuationBytes = 3;

bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

std::string WithoutMiddle(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  return fmt::format("{}…{}", FirstBytes(text, limit / 2), LastBytes(text, limit / 2));
}

std::string WithShortWords(std::string_view text) {
  if (text.size() <= kMaxWordBytes) return std::string(text);
  std::vector<std::string> words;
  for (const std::string_view word : absl::StrSplit(text, ' ')) {
    words.push_back(WithoutMiddle(word, kMaxWordBytes));
  }
  return WithoutMiddle(fmt::to_string(fmt::join(words, " ")), kMaxLineBytes);
}

}  // namespace

std::string Printable(std::string_view text) { return PrintableInFull(WithShortWords(text)); }

std::string PrintableInFull(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  // Log runners obey "##[" and "##vso[" anywhere in a line, and "::" at its start.
  std::string line = absl::StrReplaceAll(
      std::string_view(quoted).substr(1, quoted.size() - 2),
      {{R"(\")", R"(")"}, {R"(\\)", R"(\)"}, {"##[", R"(##\x5b)"}, {"##vso[", R"(##vso\x5b)"}});
  const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
  if (line.compare(start, 2, "::") == 0) line.replace(start, 1, R"(\x3a)");
  return line;
}

std::string_view FirstBytes(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  std::size_t end = limit;
  while (end > 0 && limit - end < kMaxContinuationBytes && ContinuesCharacter(text[end])) --end;
  return text.substr(0, end);
}

std::string_view LastBytes(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  std::string_view tail = text.substr(text.size() - limit);
  while (!tail.empty() && limit - tail.size() < kMaxContinuationBytes &&
         ContinuesCharacter(tail.front())) {
    tail.remove_prefix(1);
  }
  return tail;
}

std::size_t DisplayWidth(std::string_view text) {
  // fmt pads by display width, and no character is wider than it has bytes.
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

}  // namespace bbc::core
