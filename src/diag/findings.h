#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bbc/diagnostic.h"
#include "diag/check.h"

namespace bbc::core {

// What names the repeats of a finding whose place has both a node and a value.
enum class Subject : std::uint8_t { kNode, kValue };

// Collects the diagnostics of one run, at the levels that their checks give.
class Findings {
 public:
  // Fills in the name and level.
  void Report(const Check& check, Diagnostic diagnostic);

  // Reports under one check and `cause` collapse into the first, with a count and a few names.
  // `build` runs for those few repeats too.
  void ReportOnce(const Check& check, std::string_view cause, absl::FunctionRef<Diagnostic()> build,
                  Subject subject = Subject::kNode);

  void Append(Findings other) { Append(std::move(other).Take()); }
  void Append(std::vector<Diagnostic> diagnostics);

  bool has_errors() const;
  const std::vector<Diagnostic>& all() const { return diagnostics_; }
  std::vector<Diagnostic> Take() && { return std::move(diagnostics_); }

 private:
  struct First {
    std::size_t index = 0;
    bool names_repeats = false;  // In its last note.
  };

  std::vector<Diagnostic> diagnostics_;
  std::map<const Check*, std::map<std::string, First, std::less<>>> first_by_cause_;
};

}  // namespace bbc::core
