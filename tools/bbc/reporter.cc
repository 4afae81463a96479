#include "reporter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "console.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "settings.h"

namespace bbc::cli {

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

void Reporter::Add(Outcome outcome, const Watcher& watcher) {
  ++models_;
  if (outcome.status != Status::kOk) {
    ++failed_;
  } else if (outcome.known_errors > 0) {
    ++known_;
  }
  status_ = std::max(status_, outcome.status);
  PrintToStderr(watcher.Text(outcome.model));
  if (remarks_file_) remarks_file_->Append(watcher.json_lines());
  if (format_ == Format::kText) {
    PrintToStderr(Render(outcome.diagnostics, StderrFormat()));
    PrintToStdout(RenderSummary(outcome));
  } else {
    outcomes_.push_back(std::move(outcome));
  }
}

Status Reporter::Finish() {
  if (format_ != Format::kText) {
    PrintToStdout(Render(held_, outcomes_, format_));
  } else if (models_ > 1) {
    std::vector<std::string> parts;
    if (failed_ > 0) parts.push_back(fmt::format("{} failed", failed_));
    if (known_ > 0) parts.push_back(fmt::format("{} with known errors", known_));
    if (parts.empty()) parts.emplace_back("all ok");
    PrintToStdout(fmt::format("checked {} models: {}\n", models_, fmt::join(parts, ", ")));
  } else if (models_ == 0 && status_ == Status::kOk) {
    PrintToStdout("checked no model: bbc.json excludes all\n");
  }
  return status_;
}

}  // namespace bbc::cli
