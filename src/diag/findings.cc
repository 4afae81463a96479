#include "diag/findings.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr int kMaxNamedRepeats = 4;

const std::string& NameOfPlace(const Place& place, Subject subject) {
  if (!place.node.empty() && subject == Subject::kNode) return place.node;
  return place.value.empty() ? place.function : place.value;
}

}  // namespace

void Findings::Report(const Check& check, Diagnostic diagnostic) {
  diagnostic.name = check.name;
  diagnostic.level = check.level;
  diagnostics_.push_back(std::move(diagnostic));
}

void Findings::ReportOnce(const Check& check, std::string_view cause,
                          absl::FunctionRef<Diagnostic()> build, Subject subject) {
  auto& firsts = first_by_cause_[&check];
  const auto found = firsts.find(cause);
  if (found == firsts.end()) {
    Report(check, build());
    firsts.emplace(cause, First{.index = diagnostics_.size() - 1});
    return;
  }
  if (diagnostics_[found->second.index].count++ > kMaxNamedRepeats) return;
  const std::string name = NameOfPlace(build().place, subject);
  Diagnostic& first = diagnostics_[found->second.index];
  if (name.empty() || name == NameOfPlace(first.place, subject)) return;
  if (std::exchange(found->second.names_repeats, true)) {
    first.notes.back() += fmt::format(", `{}`", name);
  } else {
    first.notes.push_back(fmt::format("also at `{}`", name));
  }
}

void Findings::Append(std::vector<Diagnostic> diagnostics) {
  std::ranges::move(diagnostics, std::back_inserter(diagnostics_));
}

bool Findings::has_errors() const {
  return std::ranges::find(diagnostics_, Level::kError, &Diagnostic::level) != diagnostics_.end();
}

}  // namespace bbc::core
