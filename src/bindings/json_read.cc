#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "bindings/json.h"
#include "fmt/format.h"
#include "utf8_validity.h"

namespace bbc::core {
namespace {

struct JsonHabit {
  std::string_view start;
  std::string_view found;
  std::string_view help;
};

constexpr std::string_view kNoComments = "remove it: JSON has no comments";
constexpr std::string_view kStraightQuotes = "write plain double quotes: \"";
constexpr std::string_view kNoSuchNumber = "write a whole number, or `null` to leave it open";
constexpr std::string_view kRetype = "delete it, or type a plain space in its place";

// What people type, or their editors insert, where JSON has something else.
constexpr std::array<JsonHabit, 19> kJsonHabits = {{
    {"//", "a comment", kNoComments},
    {"/*", "a comment", kNoComments},
    {"#", "a comment", kNoComments},
    {"'", "a single quote", kStraightQuotes},
    {"\u201c", "a curly quote", kStraightQuotes},
    {"\u201d", "a curly quote", kStraightQuotes},
    {"\u201e", "a curly quote", kStraightQuotes},
    {"\u2018", "a curly quote", kStraightQuotes},
    {"\u2019", "a curly quote", kStraightQuotes},
    {"\u00a0", "a no-break space", kRetype},
    {"\u200b", "a zero-width space", kRetype},
    {"\ufeff", "a byte-order mark", kRetype},
    {"```", "a Markdown code fence", "keep only the JSON between the fences"},
    {"True", "Python's `True`", "write `true`"},
    {"False", "Python's `False`", "write `false`"},
    {"None", "Python's `None`", "write `null`"},
    {"NaN", "`NaN`", kNoSuchNumber},
    {"Infinity", "`Infinity`", kNoSuchNumber},
    {"---", "the start of a YAML document", "write the spec as JSON"},
}};

bool IsBareWordChar(char c) { return absl::ascii_isalnum(c) || absl::StrContains("_.+-", c); }

bool IsJsonNumber(std::string_view word) {
  double ignored = 0;
  const std::string_view magnitude = word.substr(word.starts_with('-') ? 1 : 0);
  return !magnitude.empty() && absl::ascii_isdigit(magnitude.front()) &&
         absl::ascii_isdigit(magnitude.back()) && !absl::StrContainsIgnoreCase(word, "x") &&
         absl::SimpleAtod(word, &ignored);
}

// Throws NotationError.
class JsonParser {
 public:
  explicit JsonParser(std::string_view text) : text_(text) {}

  JsonValue Parse() {
    CheckBytes();
    if (Here() == text_.size())
      Refuse(0, "the file is empty", "write `{}` if there is nothing to say");
    if (!Sees('{') && !Sees('[')) {
      Unexpected("`{`", "a spec is one JSON object: check that this is the right file");
    }
    JsonValue root = AnyValue(0);
    if (Here() < text_.size()) {
      Unexpected("the end of the file", "put all the keys in one object, between `{` and `}`");
    }
    return root;
  }

 private:
  [[noreturn]] static void Refuse(std::size_t offset, std::string message, std::string_view help) {
    throw NotationError{.offset = offset, .message = std::move(message), .help = std::string(help)};
  }

  void CheckBytes() const {
    if (text_.size() > kMaxJsonBytes) {
      Refuse(0, fmt::format("the file is larger than {} MiB", kMaxJsonBytes >> 20),
             "check that this is the spec, and not the model");
    }
    if (text_.starts_with("\xff\xfe") || text_.starts_with("\xfe\xff") ||
        absl::StrContains(text_.substr(0, 2), '\0')) {
      Refuse(0, "the file is UTF-16 or UTF-32",
             "save it as UTF-8; in PowerShell, use `Out-File -Encoding utf8` in place of `>`");
    }
    if (const std::size_t valid = utf8_range::SpanStructurallyValid(text_); valid < text_.size()) {
      Refuse(valid, "the file is not UTF-8 text",
             "save it as UTF-8, or check that this is the spec");
    }
  }

  [[noreturn]] void Unexpected(std::string_view expected, std::string_view help) {
    const std::string_view rest = text_.substr(Here());
    const auto* const habit = std::ranges::find_if(
        kJsonHabits, [&](const JsonHabit& each) { return rest.starts_with(each.start); });
    std::string found;
    if (habit != kJsonHabits.end()) {
      found = habit->found;
      help = habit->help;
    } else if (rest.empty()) {
      found = "the end of the file";
      help = "close each `{` and `[`; the file may have been cut short";
    } else if (absl::ascii_isgraph(rest[0])) {
      found =
          fmt::format("`{}`", rest.substr(0, std::clamp<std::size_t>(BareWord().size(), 1, 40)));
    } else {
      found =
          absl::ascii_isascii(rest[0]) ? "a control character" : "a character that is not ASCII";
    }
    const std::size_t offset =
        rest.empty() ? absl::StripTrailingAsciiWhitespace(text_).size() : at_;
    Refuse(offset, fmt::format("expected {}, but found {}", expected, found), help);
  }

  // Where the next token starts.
  std::size_t Here() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
    return at_;
  }

  bool Sees(char token) { return text_.substr(Here()).starts_with(token); }

  bool Accept(char token) {
    if (!Sees(token)) return false;
    ++at_;
    return true;
  }

  std::string_view BareWord() const {
    const std::string_view rest = text_.substr(at_);
    return {rest.begin(), std::ranges::find_if_not(rest, IsBareWordChar)};
  }

  JsonValue AnyValue(int depth) {
    JsonValue value{.offset = Here()};
    if (depth > kMaxJsonDepth || ++value_count_ > kMaxJsonValues) {
      Refuse(at_,
             depth > kMaxJsonDepth ? fmt::format("values nest more than {} deep", kMaxJsonDepth)
                                   : fmt::format("there are more than {} values", kMaxJsonValues),
             "check that this is the spec");
    }
    if (Accept('{')) {
      value.kind = JsonValue::Kind::kObject;
      ReadItems(value, '}', depth);
    } else if (Accept('[')) {
      value.kind = JsonValue::Kind::kList;
      ReadItems(value, ']', depth);
    } else if (Sees('"')) {
      value.kind = JsonValue::Kind::kString;
      value.text = QuotedText();
    } else {
      ReadLiteral(value);
    }
    return value;
  }

  void ReadLiteral(JsonValue& value) {
    const std::string_view word = BareWord();
    if (word == "true" || word == "false") {
      value.kind = JsonValue::Kind::kBool;
    } else if (IsJsonNumber(word)) {
      value.kind = JsonValue::Kind::kNumber;
    } else if (word != "null") {
      Unexpected("a value", word.empty() ? "add the value, or remove what is extra"
                                         : "put it in double quotes");
    }
    value.text = word;
    at_ += word.size();
  }

  void ReadItems(JsonValue& parent, char closer, int depth) {
    while (!Accept(closer)) {
      parent.items.push_back(closer == '}' ? Member(depth + 1) : AnyValue(depth + 1));
      if (Sees(closer) || Accept(',')) continue;
      Unexpected(fmt::format("`,` or `{}`", closer),
                 "put a comma after the entry before this, and check that the brackets match");
    }
  }

  JsonValue Member(int depth) {
    const std::size_t key_offset = Here();
    if (!Sees('"')) Unexpected("a key in double quotes", "entries read `\"key\": value`");
    std::string key = QuotedText();
    if (!Accept(':')) Unexpected("`:`", "entries read `\"key\": value`");
    JsonValue member = AnyValue(depth);
    member.key = std::move(key);
    member.key_offset = key_offset;
    return member;
  }

  std::string QuotedText() {
    const std::size_t start = at_++;
    std::string contents;
    while (at_ < text_.size() && text_[at_] != '\n' && text_[at_] != '\r') {
      const char c = text_[at_++];
      if (c == '"') return contents;
      contents += c == '\\' ? Escaped() : std::string(1, c);
    }
    Refuse(start, "this string does not end on its line",
           "close it with a plain double quote; a string cannot span lines");
  }

  // After the backslash.
  std::string Escaped() {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const std::size_t start = at_ - 1;
    const char letter = at_ < text_.size() ? text_[at_++] : '\0';
    if (const std::size_t found = kLetters.find(letter); found != std::string_view::npos) {
      return std::string(kMeanings.substr(found, 1));
    }
    std::string character;
    if (letter != 'u' || !absl::CUnescape(fmt::format("\\U{:08x}", CodePoint()), &character)) {
      Refuse(start, "this backslash starts no valid escape", "write `\\\\` for a backslash");
    }
    return character;
  }

  // After `\u`. A mistake gives a code that Unicode does not have.
  std::uint32_t CodePoint() {
    constexpr std::uint32_t kHigh = 0xd800;
    constexpr std::uint32_t kLow = 0xdc00;
    constexpr std::uint32_t kHalfRange = 0x400;
    const std::uint32_t first = CodeUnit();
    if (first - kHigh >= kHalfRange || !text_.substr(at_).starts_with("\\u")) return first;
    at_ += 2;
    const std::uint32_t second = CodeUnit();
    if (second - kLow >= kHalfRange) return first;
    return 0x10000 + ((first - kHigh) * kHalfRange) + (second - kLow);
  }

  std::uint32_t CodeUnit() {
    const std::string_view digits = text_.substr(at_, 4);
    at_ += digits.size();
    std::uint32_t unit = 0;
    const bool valid = digits.size() == 4 && std::ranges::all_of(digits, absl::ascii_isxdigit) &&
                       absl::SimpleHexAtoi(digits, &unit);
    return valid ? unit : UINT32_MAX;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int value_count_ = 0;
};

}  // namespace

const JsonValue* JsonValue::Find(std::string_view member) const {
  const auto found = std::ranges::find(items, member, &JsonValue::key);
  return found == items.end() ? nullptr : &*found;
}

Parsed<JsonValue> ParseJson(std::string_view text) {
  try {
    return JsonParser(text).Parse();
  } catch (NotationError& error) {
    return std::move(error);
  }
}

}  // namespace bbc::core
