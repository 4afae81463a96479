#pragma once

#include <span>
#include <string>
#include <string_view>

#include "bbc/diagnostic.h"

// One list of findings, in each format. Every format shows every finding.
namespace bbc::core {

// "off", "warning" or "error".
std::string_view LevelName(Level level);

// Each diagnostic ends with an empty line.
std::string DiagnosticsAsText(std::span<const Diagnostic> diagnostics, bool colour);
std::string DiagnosticsAsJson(std::span<const Diagnostic> diagnostics);
std::string DiagnosticsAsSarif(std::span<const Diagnostic> diagnostics, std::string_view version);
std::string DiagnosticsAsWorkflowCommands(std::span<const Diagnostic> diagnostics);

// The message and the lines below it, escaped, for a format that has its own title.
std::string DiagnosticBody(const Diagnostic& diagnostic);

}  // namespace bbc::core
