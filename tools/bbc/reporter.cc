#include "reporter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "console.h"
#include "settings.h"

namespace bbc::cli {

Reporter::Reporter(const Arguments& arguments) : format_(FormatFor(arguments)) {
  if (arguments.remarks_file) remarks_file_.emplace(*arguments.remarks_file);
}

void Reporter::AddGeneral(std::span<const Diagnostic> diagnostics, Status status) {
  status_ = std::max(status_, status);
  if (format_ == Format::kText) PrintToStderr(Render(diagnostics, StderrFormat()));
  general_.insert(general_.end(), diagnostics.begin(), diagnostics.end());
}

void Reporter::Add(Outcome outcome, const Watcher& watcher) {
  status_ = std::max(status_, outcome.status);
  PrintToStderr(watcher.Text(outcome.model));
  if (remarks_file_) remarks_file_->Append(watcher.json_lines());
  if (format_ == Format::kText) {
    PrintToStderr(Render(outcome.diagnostics, StderrFormat()));
    PrintToStdout(RenderSummary(outcome));
  }
  outcomes_.push_back(std::move(outcome));
}

Status Reporter::Finish() {
  PrintToStdout(format_ == Format::kText ? RenderTally(general_, outcomes_)
                                         : Render(general_, outcomes_, format_));
  return status_;
}

}  // namespace bbc::cli
