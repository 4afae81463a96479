#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/outcome.h"
#include "bbc/result.h"

namespace bbc {

namespace core {
struct BaselineState;
}

// The findings that a repository knows of and puts up with. For one thread at a time.
class BBC_API Baseline {
 public:
  static Baseline Read(const std::filesystem::path& file);
  // To record findings in `file`, which need not exist. Models that are not seen keep the entries
  // that they have there, unless their own files are gone.
  static Baseline Renew(const std::filesystem::path& file);

  // What is wrong with the file, or kept Write from writing it.
  const std::vector<Diagnostic>& diagnostics() const;

  // Takes the known findings out of the outcome of `result`, and sets its status by those left.
  // Mistakes in the bindings and failures of bbc itself are never known.
  void Apply(const Result& result, Outcome& outcome);
  // A warning for each entry that a model no longer has, or whose model no longer exists.
  std::vector<Diagnostic> Gone() const;
  bool Write();

 private:
  std::shared_ptr<core::BaselineState> state_;
};

}  // namespace bbc
