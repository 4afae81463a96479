#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "fmt/format.h"
#include "report/diagnostics.h"
#include "report/escape.h"
#include "report/place.h"

namespace bbc::core {
namespace {

std::string WorkflowProperty(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"%", "%25"}, {":", "%3A"}, {",", "%2C"}});
}

std::string WorkflowCommand(const Diagnostic& diagnostic) {
  const Place& place = diagnostic.place;
  std::string properties = "title=" + WorkflowProperty(diagnostic.name);
  if (!place.file.empty()) properties += ",file=" + WorkflowProperty(WorkspacePath(place.file));
  if (place.line > 0) properties += fmt::format(",line={}", place.line);
  if (place.column > 0) properties += fmt::format(",col={}", place.column);
  return fmt::format(
      "::{} {}::{}\n", LevelName(diagnostic.level), properties,
      absl::StrReplaceAll(DiagnosticBody(diagnostic), {{"%", "%25"}, {"\n", "%0A"}}));
}

}  // namespace

std::string DiagnosticsAsWorkflowCommands(std::span<const Diagnostic> diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += WorkflowCommand(diagnostic);
  return text;
}

}  // namespace bbc::core
