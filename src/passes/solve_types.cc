#include <algorithm>

#include "check/violations.h"
#include "compilation/bind_inputs.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/solve.h"
#include "ir/locate.h"
#include "passes/passes.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

// Showing a violation with its concrete shapes costs one more solve.
constexpr std::size_t kMaxIllustratedViolations = 8;

using FixedDims = decltype(Problem::fixed_dims);

Solution SolveAt(Compilation& compilation, FixedDims sizes, Findings& findings,
                 const Remarks& remarks = {}) {
  std::swap(compilation.problem.fixed_dims, sizes);
  Solution solution =
      Solve({compilation.model, compilation.lattice, compilation.rules, compilation.problem},
            findings, remarks);
  std::swap(compilation.problem.fixed_dims, sizes);
  return solution;
}

// An error that rests on an assumption is no fault of the model, and goes when that is not made.
void DoubtErrors(Compilation& compilation, Findings& found) {
  const auto errors = [](const Findings& findings) {
    return std::ranges::count(findings.all(), Level::kError, &Diagnostic::level);
  };
  compilation.problem.may_narrow = false;
  Findings certain;
  Solution cautious = SolveAt(compilation, compilation.problem.fixed_dims, certain);
  if (errors(certain) < errors(found)) {
    compilation.solution = std::move(cautious);
    found = std::move(certain);
  } else {
    compilation.problem.may_narrow = true;
  }
}

// How the node fails at the offending sizes.
std::optional<Diagnostic> FailureAt(Compilation& compilation, const Violation& violation) {
  FixedDims sizes = violation.sizes;
  sizes.insert(compilation.problem.fixed_dims.begin(), compilation.problem.fixed_dims.end());
  Findings findings;
  SolveAt(compilation, std::move(sizes), findings);
  const Place place = PlaceOf(compilation.model, violation.node);
  for (const Diagnostic& each : findings.all()) {
    if (each.level == Level::kError && each.place.function == place.function &&
        each.place.node_index == place.node_index && each.place.value == place.value) {
      return each;
    }
  }
  return std::nullopt;
}

void ReportViolations(Compilation& compilation, const Solution& solution,
                      const std::vector<Violation>& violations, Findings& findings) {
  for (std::size_t i = 0; i < violations.size(); ++i) {
    const Violation& violation = violations[i];
    std::optional<Diagnostic> failure =
        i < kMaxIllustratedViolations ? FailureAt(compilation, violation) : std::nullopt;
    if (failure) failure->notes.insert(failure->notes.begin(), failure->message);
    Diagnostic diagnostic = failure
                                ? *std::move(failure)
                                : TypedDiagnosticAt(compilation, solution, violation.node, "", "");
    diagnostic.message = violation.message;
    diagnostic.help = violation.help;
    findings.Report(checks::kRequirementViolated, std::move(diagnostic));
  }
}

}  // namespace

void SolveTypes(Compilation& compilation, Findings& findings, const Remarks& remarks) {
  BindInputs(compilation, findings);
  Findings found;
  compilation.solution = SolveAt(compilation, compilation.problem.fixed_dims, found, remarks);
  if (found.has_errors() && compilation.solution.narrowed) DoubtErrors(compilation, found);
  CheckDimNames(compilation, findings);

  if (!compilation.problem.fixed_dims.empty() &&
      (found.has_errors() || NeedsAnEmptyInput(compilation.solution))) {
    // With numbers for its dims, the solver cannot name the limit that they break.
    Findings at_any_size;
    const Solution general = SolveAt(compilation, {}, at_any_size);
    if (const auto violations = FindViolations(compilation.spec, general); !violations.empty()) {
      findings.Append(std::move(at_any_size));
      ReportViolations(compilation, general, violations, findings);
      return;
    }
  }
  findings.Append(std::move(found));
  ReportViolations(compilation, compilation.solution,
                   FindViolations(compilation.spec, compilation.solution), findings);
}

}  // namespace bbc::core
