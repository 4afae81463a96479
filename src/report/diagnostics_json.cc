#include "report/diagnostics.h"
#include "report/json_parts.h"

namespace bbc::core {

std::string DiagnosticsAsJson(std::span<const Diagnostic> diagnostics) {
  return JsonDocument({{"diagnostics", JsonList(diagnostics, DiagnosticJson)}});
}

}  // namespace bbc::core
