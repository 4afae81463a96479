#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bbc/diagnostic.h"
#include "diag/check.h"

namespace bbc::core {

// Collects the diagnostics of one run, at the levels that their checks give.
class Findings {
 public:
  // Fills in the name and level.
  void Report(const Check& check, Diagnostic diagnostic);

  // Reports under one check and `cause` collapse into the first, with a count and a few names.
  // `build` runs for those few repeats too.
  void ReportOnce(const Check& check, std::string_view cause,
                  absl::FunctionRef<Diagnostic()> build);

  void Append(Findings other);

  bool has_errors() const;
  const std::vector<Diagnostic>& all() const { return diagnostics_; }
  std::vector<Diagnostic> Take() && { return std::move(diagnostics_); }

 private:
  std::vector<Diagnostic> diagnostics_;
  std::map<const Check*, std::map<std::string, std::size_t, std::less<>>> first_by_cause_;
};

}  // namespace bbc::core
