#include "diag/findings.h"

#include <algorithm>

namespace bbc::core {

void Findings::Report(const Check& check, Diagnostic diagnostic) {
  diagnostic.name = check.name;
  diagnostic.level = check.level;
  diagnostics_.push_back(std::move(diagnostic));
}

void Findings::ReportOnce(const Check& check, std::string_view cause,
                          absl::FunctionRef<Diagnostic()> build) {
  auto& firsts = first_by_cause_[&check];
  if (const auto first = firsts.find(cause); first != firsts.end()) {
    ++diagnostics_[first->second].count;
    return;
  }
  Report(check, build());
  firsts.emplace(cause, diagnostics_.size() - 1);
}

void Findings::Append(Findings other) {
  std::ranges::move(other.diagnostics_, std::back_inserter(diagnostics_));
}

bool Findings::has_errors() const {
  return std::ranges::find(diagnostics_, Level::kError, &Diagnostic::level) != diagnostics_.end();
}

}  // namespace bbc::core
