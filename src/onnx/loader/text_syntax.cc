#include "onnx/loader/text_syntax.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/defs/parser.h"

namespace bbc::core {
namespace {

// libonnx's parser recurses at each bracket, without a limit of its own.
constexpr int kMaxBracketDepth = 100;
constexpr std::size_t kExcerptReach = 80;

class LocatingParser : public onnx::OnnxParser {
 public:
  using onnx::OnnxParser::OnnxParser;
  std::size_t offset() const { return next_ - start_; }
};

// The offset of the quote that closes the string opened at `open`.
std::size_t ClosingQuote(std::string_view text, std::size_t open) {
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

std::optional<std::size_t> FindDeepBracket(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') at = ClosingQuote(text, at);
    if (letter == '#') at = std::min(text.find('\n', at), text.size());
    if (letter == ')' || letter == '}') --depth;
    if ((letter == '(' || letter == '{') && ++depth > kMaxBracketDepth) return at;
  }
  return std::nullopt;
}

// The parser's message ends with the reason, after lines of position and context.
std::string ParserReason(std::string_view message) {
  std::string reason(absl::StripSuffix(message.substr(message.rfind('\n') + 1), "."));
  if (!reason.empty()) reason[0] = absl::ascii_tolower(reason[0]);
  return reason;
}

Diagnostic DiagnosticInText(std::string_view text, std::size_t offset, const std::string& file) {
  offset = std::min(offset, absl::StripTrailingAsciiWhitespace(text).size());
  const std::string_view before = text.substr(0, offset);
  const std::size_t column = offset - (before.rfind('\n') + 1);
  const auto starts_character = [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; };
  const std::size_t caret = std::min(column, kExcerptReach);
  const std::string_view rest = text.substr(offset - caret, caret + kExcerptReach);
  return {.place = {.file = file,
                    .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
                    .column = static_cast<int>(std::ranges::count_if(before.substr(offset - column),
                                                                     starts_character)) +
                              1},
          .excerpt = std::string(rest.substr(0, rest.find('\n'))),
          .caret = static_cast<int>(caret)};
}

}  // namespace

std::optional<std::string> EncodeModelText(std::string_view text, const std::string& file,
                                           Findings& findings) {
  const std::string clean =
      absl::StrReplaceAll(absl::StripPrefix(text, "\xef\xbb\xbf"), {{"\r\n", "\n"}});
  const auto refuse = [&](const Check& check, std::size_t offset, std::string message,
                          std::string help = "correct the text at the caret") {
    Diagnostic diagnostic = DiagnosticInText(clean, offset, file);
    diagnostic.message = std::move(message);
    diagnostic.help = std::move(help);
    findings.Report(check, std::move(diagnostic));
    return std::nullopt;
  };
  if (const std::size_t zero = clean.find('\0'); zero != std::string::npos) {
    return refuse(checks::kModelSyntax, zero, "the text has a zero byte", "save it as UTF-8");
  }
  if (const auto bracket = FindDeepBracket(clean)) {
    return refuse(checks::kLimitExceeded, *bracket,
                  fmt::format("brackets are nested more than {} deep", kMaxBracketDepth),
                  "move the inner subgraphs into functions");
  }
  LocatingParser parser(clean.c_str());
  onnx::ModelProto model;
  try {
    const onnx::Common::Status status = parser.Parse(model);
    if (status.IsOK()) return model.SerializeAsString();
    return refuse(checks::kModelSyntax, parser.offset(), ParserReason(status.ErrorMessage()));
  } catch (const std::logic_error&) {
    return refuse(checks::kModelSyntax, parser.offset(),
                  "this number is malformed or out of range");
  }
}

}  // namespace bbc::core
