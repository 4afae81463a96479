#include "check/sizes/bound_sizes.h"

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "check/sizes/violations.h"
#include "check/solve_at.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/solve.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// Showing a violation with its concrete shapes costs one more solve.
constexpr std::size_t kMaxIllustratedViolations = 8;

// How the node fails at the offending sizes.
std::optional<Diagnostic> FailureAt(Compilation& compilation, const Violation& violation) {
  FixedDims sizes = violation.sizes;
  sizes.insert(compilation.problem.fixed_dims.begin(), compilation.problem.fixed_dims.end());
  const Solved solved = SolveAt(compilation, std::move(sizes), Assuming::kNonEmptyInputs);
  const Place place = PlaceOf(compilation.model, violation.node);
  for (const Diagnostic& each : solved.findings.all()) {
    if (each.level == Level::kError && each.place.function == place.function &&
        each.place.node_index == place.node_index && each.place.value == place.value) {
      return each;
    }
  }
  return std::nullopt;
}

void ReportViolations(Compilation& compilation, const Solution& solution, const Check& check,
                      std::span<const Violation> violations, Findings& findings) {
  for (std::size_t i = 0; i < violations.size(); ++i) {
    const Violation& violation = violations[i];
    std::optional<Diagnostic> failure =
        i < kMaxIllustratedViolations ? FailureAt(compilation, violation) : std::nullopt;
    if (failure) failure->notes.insert(failure->notes.begin(), failure->message);
    Diagnostic diagnostic =
        failure ? *failure : TypedDiagnosticAt(compilation, solution, violation.node, "", "");
    diagnostic.message = violation.message;
    if (!failure || !violation.help.empty()) diagnostic.help = violation.help;
    if (diagnostic.help.empty()) diagnostic.help = "correct the sizes that the node is given";
    findings.Report(check, std::move(diagnostic));
  }
}

// Tells whether it reported any.
bool ReportBrokenLimits(Compilation& compilation, const Solution& solution, Findings& findings) {
  const std::vector<Violation> broken = FindViolations(compilation.spec, solution);
  ReportViolations(compilation, solution, checks::kRequirementViolated, broken, findings);
  return !broken.empty();
}

// Dims that were fixed in an artifact may leave room for an empty cache only, as they may here.
void ReportEmptyOnly(Compilation& compilation, const Solution& general, Findings& findings) {
  if (findings.has_errors() || !compilation.fixed_earlier.empty()) return;
  if (const std::optional<Violation> need = NeedOfAnEmptyInput(compilation.spec, general)) {
    ReportViolations(compilation, general, checks::kRunsOnlyWhenEmpty, {&*need, 1}, findings);
  }
}

}  // namespace

Findings JudgeSizes(Compilation& compilation, Findings found) {
  const Solution& solution = compilation.solution;
  if (compilation.problem.fixed_dims.empty()) {
    ReportBrokenLimits(compilation, solution, found);
    ReportEmptyOnly(compilation, solution, found);
    return found;
  }
  if (!found.has_errors() && !NeedOfAnEmptyInput(compilation.spec, solution)) {
    ReportBrokenLimits(compilation, solution, found);
    return found;
  }
  // With numbers for its dims, the solver cannot name the limit that they break.
  Solved general = SolveForVerdict(compilation, {});
  if (ReportBrokenLimits(compilation, general.solution, general.findings)) {
    return std::move(general.findings);
  }
  ReportBrokenLimits(compilation, solution, found);
  ReportEmptyOnly(compilation, general.solution, found);
  return found;
}

}  // namespace bbc::core
