#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arguments.h"
#include "bbc/diagnostic.h"
#include "bbc/report.h"
#include "output_files.h"
#include "watcher.h"

namespace bbc::cli {

// What `compile` or `check` has to say about one model.
struct Outcome {
  std::string model;
  std::string artifact;  // If one was written.
  Status status = Status::kOk;
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> facts;  // Requirements and notes, for the summary of a clean run.
  std::shared_ptr<const Watcher> watcher;
};

// Prints the findings of a run in the chosen format. Text goes out model by model: diagnostics to
// stderr, summaries to stdout. Any other format is one document, alone on stdout.
class Reporter {
 public:
  explicit Reporter(const Arguments& arguments);

  // Findings about no model in particular.
  void AddGeneral(std::span<const Diagnostic> diagnostics, Status status);
  void Add(const Outcome& outcome);
  // The worst status of the run.
  Status Finish();

 private:
  Format format_;
  std::optional<RemarksFile> remarks_file_;
  std::vector<Diagnostic> held_;  // For the document.
  Status status_ = Status::kOk;
  std::size_t models_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace bbc::cli
