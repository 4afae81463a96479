#include "report/diagnostics.h"
#include "report/json_writer.h"
#include "report/place.h"

namespace bbc::core {
namespace {

void WriteDiagnostic(JsonWriter& json, const Diagnostic& diagnostic) {
  json.String("name", diagnostic.name);
  json.String("level", LevelName(diagnostic.level));
  json.String("message", diagnostic.message);
  WritePlace(json, diagnostic.place);
  json.StringIfAny("excerpt", diagnostic.excerpt);
  if (diagnostic.caret) json.Int("caret", *diagnostic.caret);
  if (diagnostic.from) WriteSource(json, *diagnostic.from);
  json.Strings("notes", diagnostic.notes);
  json.String("help", diagnostic.help);
  json.Int("count", diagnostic.count);
}

}  // namespace

void WriteDiagnostics(JsonWriter& json, std::span<const Diagnostic> diagnostics) {
  json.Objects("diagnostics", diagnostics, WriteDiagnostic);
}

std::string DiagnosticsAsJson(std::span<const Diagnostic> diagnostics) {
  return JsonWriter::Document(JsonWriter::Layout::kIndented,
                              [&](JsonWriter& json) { WriteDiagnostics(json, diagnostics); });
}

}  // namespace bbc::core
