#include "reporter.h"

#include <algorithm>

#include "console.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "settings.h"

namespace bbc::cli {
namespace {

// " (2 errors, 1 warning)", or nothing.
std::string Tally(const Outcome& outcome) {
  std::vector<std::string> parts;
  for (const Level level : {Level::kError, Level::kWarning}) {
    const auto count = std::ranges::count(outcome.diagnostics, level, &Diagnostic::level);
    if (count == 0) continue;
    parts.push_back(fmt::format("{} {}{}", count, level == Level::kError ? "error" : "warning",
                                count == 1 ? "" : "s"));
  }
  if (outcome.status != StatusOf(outcome.diagnostics)) parts.emplace_back("with --deny-warnings");
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string Summary(const Outcome& outcome) {
  std::string text =
      fmt::format("{}: {}", outcome.status == Status::kOk ? "ok" : "failed", Escape(outcome.model));
  if (!outcome.artifact.empty()) text += " -> " + Escape(outcome.artifact);
  text += Tally(outcome) + "\n";
  for (const std::string& fact : outcome.facts) text += fmt::format("  {}\n", Escape(fact));
  return text;
}

}  // namespace

Reporter::Reporter(const Arguments& arguments) : format_(FormatFor(arguments)) {
  if (arguments.remarks_file) remarks_file_.emplace(*arguments.remarks_file);
}

void Reporter::AddGeneral(std::span<const Diagnostic> diagnostics, Status status) {
  status_ = std::max(status_, status);
  if (format_ == Format::kText) {
    PrintToStderr(Render(diagnostics, StderrFormat()));
  } else {
    held_.insert(held_.end(), diagnostics.begin(), diagnostics.end());
  }
}

void Reporter::Add(const Outcome& outcome) {
  ++models_;
  if (outcome.status != Status::kOk) ++failed_;
  PrintToStderr(outcome.watcher->Text(outcome.model));
  if (remarks_file_) remarks_file_->Append(outcome.watcher->json_lines());
  AddGeneral(outcome.diagnostics, outcome.status);
  if (format_ == Format::kText) PrintToStdout(Summary(outcome));
}

Status Reporter::Finish() {
  if (format_ != Format::kText) {
    PrintToStdout(Render(held_, format_));
  } else if (models_ > 1) {
    PrintToStdout(fmt::format("checked {} models: {}\n", models_,
                              failed_ == 0 ? "all ok" : fmt::format("{} failed", failed_)));
  }
  return status_;
}

}  // namespace bbc::cli
