#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "fmt/format.h"
#include "report/diagnostics.h"
#include "report/escape.h"
#include "report/place.h"

namespace bbc::core {
namespace {

// What the runner keeps of one step.
constexpr int kMaxAnnotationsOfLevel = 10;
constexpr std::size_t kMaxAnnotationLength = 4096;

// The runner would cut off the end, which holds the help.
std::string AnnotationBody(const Diagnostic& diagnostic) {
  constexpr std::size_t kHalf = (kMaxAnnotationLength / 2) - 2;
  std::string body = DiagnosticBody(diagnostic);
  if (body.size() <= kMaxAnnotationLength) return body;
  return fmt::format("{}…{}", FirstBytes(body, kHalf), LastBytes(body, kHalf));
}

std::string WorkflowProperty(std::string_view text) {
  return absl::StrReplaceAll(PrintableInFull(text), {{"%", "%25"}, {":", "%3A"}, {",", "%2C"}});
}

std::string WorkflowCommand(const Diagnostic& diagnostic) {
  const Place& place = diagnostic.place;
  std::string properties = "title=" + WorkflowProperty(diagnostic.name);
  if (!place.file.empty()) properties += ",file=" + WorkflowProperty(WorkspacePath(place.file));
  if (place.line > 0) properties += fmt::format(",line={}", place.line);
  if (place.column > 0) properties += fmt::format(",col={}", place.column);
  return fmt::format(
      "::{} {}::{}\n", LevelName(diagnostic.level), properties,
      absl::StrReplaceAll(AnnotationBody(diagnostic), {{"%", "%25"}, {"\n", "%0A"}}));
}

}  // namespace

std::string DiagnosticsAsWorkflowCommands(std::span<const Diagnostic> diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += WorkflowCommand(diagnostic);
  for (const Level level : {Level::kError, Level::kWarning}) {
    const auto count = std::ranges::count(diagnostics, level, &Diagnostic::level);
    if (count <= kMaxAnnotationsOfLevel) continue;
    text += fmt::format(
        "::notice title=bbc::GitHub shows {} of the {} {}s. The log of this step has all.\n",
        kMaxAnnotationsOfLevel, count, LevelName(level));
  }
  return text;
}

}  // namespace bbc::core
