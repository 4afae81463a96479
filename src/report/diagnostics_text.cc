#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.h"
#include "fmt/format.h"
#include "report/diagnostics.h"
#include "report/escape.h"
#include "report/place.h"

namespace bbc::core {
namespace {

// Bytes shown on each side of a caret, since a minified spec is one long line.
constexpr std::size_t kCaretContext = 80;

class DiagnosticPrinter {
 public:
  DiagnosticPrinter(const Diagnostic& diagnostic, bool colour)
      : diagnostic_(diagnostic), colour_(colour) {}

  std::string Headline() const {
    const std::string label = fmt::format("{}[{}]", LevelName(diagnostic_.level), diagnostic_.name);
    return Paint(LevelStyle(), Printable(label)) +
           Paint(kBold, ": " + Printable(diagnostic_.message)) + "\n";
  }

  std::string Details() const {
    std::string text;
    std::string place = DescribePlace(diagnostic_.place);
    if (diagnostic_.count > 1) place += ", and " + Counted(diagnostic_.count - 1, "more place");
    if (!place.empty()) text += fmt::format("  {} {}\n", Paint(kBlue, "-->"), Printable(place));
    text += Excerpt();
    text += Labelled("inside", DescribePath(diagnostic_.place));
    if (diagnostic_.from) text += Labelled("from", DescribeSource(*diagnostic_.from));
    for (const std::string& note : diagnostic_.notes) text += Labelled("note", note);
    return text + Labelled("help", diagnostic_.help);
  }

 private:
  static constexpr std::string_view kBold = "1";
  static constexpr std::string_view kRed = "1;31";
  static constexpr std::string_view kYellow = "1;33";
  static constexpr std::string_view kBlue = "1;34";

  std::string_view LevelStyle() const {
    return diagnostic_.level == Level::kError ? kRed : kYellow;
  }

  std::string Paint(std::string_view style, std::string_view text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
  }

  std::string Labelled(std::string_view label, std::string_view text) const {
    if (text.empty()) return "";
    return fmt::format("   {} {}: {}\n", Paint(kBlue, "="), Paint(kBold, label), Printable(text));
  }

  std::string Quoted(std::string_view line) const {
    return fmt::format("   {}  {}\n", Paint(kBlue, "|"), line);
  }

  std::string Excerpt() const {
    if (diagnostic_.excerpt.empty()) return "";
    if (!diagnostic_.caret) return Quoted(Printable(diagnostic_.excerpt));

    std::string line = diagnostic_.excerpt;
    std::ranges::replace(line, '\t', ' ');
    const std::size_t caret = std::min<std::size_t>(std::max(*diagnostic_.caret, 0), line.size());
    const std::string_view left = std::string_view(line).substr(0, caret);
    const std::string_view right = std::string_view(line).substr(caret);
    const std::string before =
        fmt::format("{}{}", left.size() > kCaretContext ? "…" : "", LastBytes(left, kCaretContext));
    const std::string after = fmt::format("{}{}", FirstBytes(right, kCaretContext),
                                          right.size() > kCaretContext ? "…" : "");
    return Quoted(Printable(before + after)) +
           Quoted(std::string(DisplayWidth(Printable(before)), ' ') + Paint(LevelStyle(), "^"));
  }

  const Diagnostic& diagnostic_;
  bool colour_;
};

}  // namespace

std::string_view LevelName(Level level) {
  if (level == Level::kOff) return "off";
  return level == Level::kWarning ? "warning" : "error";
}

std::string DiagnosticsAsText(std::span<const Diagnostic> diagnostics, bool colour) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    const DiagnosticPrinter printer(diagnostic, colour);
    text += printer.Headline() + printer.Details() + "\n";
  }
  return text;
}

std::string DiagnosticBody(const Diagnostic& diagnostic) {
  std::string text =
      Printable(diagnostic.message) + "\n" + DiagnosticPrinter(diagnostic, false).Details();
  text.pop_back();
  return text;
}

}  // namespace bbc::core
