#include "diag/findings.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr int kMaxNamedRepeats = 4;

const std::string& NameOfPlace(const Place& place, bool by_value) {
  if (!place.node.empty() && !by_value) return place.node;
  return place.value.empty() ? place.function : place.value;
}

void NameRepeat(Diagnostic& first, const Place& repeat) {
  constexpr std::string_view kLead = "also at ";
  const bool is_about_value =
      absl::StrContains(first.message, fmt::format("`{}`", first.place.value));
  const std::string& name = NameOfPlace(repeat, is_about_value);
  if (name.empty() || name == NameOfPlace(first.place, is_about_value)) return;
  if (first.notes.empty() || !first.notes.back().starts_with(kLead)) {
    first.notes.push_back(fmt::format("{}`{}`", kLead, name));
  } else {
    first.notes.back() += fmt::format(", `{}`", name);
  }
}

}  // namespace

void Findings::Report(const Check& check, Diagnostic diagnostic) {
  diagnostic.name = check.name;
  diagnostic.level = check.level;
  diagnostics_.push_back(std::move(diagnostic));
}

void Findings::ReportOnce(const Check& check, std::string_view cause,
                          absl::FunctionRef<Diagnostic()> build) {
  auto& firsts = first_by_cause_[&check];
  if (const auto first = firsts.find(cause); first != firsts.end()) {
    if (diagnostics_[first->second].count++ <= kMaxNamedRepeats) {
      NameRepeat(diagnostics_[first->second], build().place);
    }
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
