#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arguments.h"
#include "bbc/diagnostic.h"
#include "bbc/outcome.h"
#include "bbc/report.h"
#include "output_files.h"
#include "watcher.h"

namespace bbc::cli {

// Prints the findings of a run in the chosen format. Text goes out model by model: diagnostics to
// stderr, summaries to stdout. Any other format is one document, alone on stdout.
class Reporter {
 public:
  explicit Reporter(const Arguments& arguments);

  // Findings about no model in particular.
  void AddGeneral(std::span<const Diagnostic> diagnostics, Status status);
  void Add(Outcome outcome, const Watcher& watcher);
  // The worst status of the run.
  Status Finish();

 private:
  Format format_;
  std::optional<RemarksFile> remarks_file_;
  std::vector<Diagnostic> general_;
  std::vector<Outcome> outcomes_;
  Status status_ = Status::kOk;
};

}  // namespace bbc::cli
