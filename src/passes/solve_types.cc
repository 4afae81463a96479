#include <utility>

#include "check/data/element_ranges.h"
#include "check/keep_requirements.h"
#include "check/sizes/bound_sizes.h"
#include "check/sizes/dim_bindings.h"
#include "check/sizes/range_ends.h"
#include "check/solve_at.h"
#include "check/type_culprit.h"
#include "compilation/bind_inputs.h"
#include "passes/passes.h"
#include "solve/solve.h"

namespace bbc::core {

void SolveTypes(Compilation& compilation, Findings& findings, const Remarks& remarks) {
  BindInputs(compilation, findings);
  Solved solved = SolveForVerdict(compilation, compilation.problem.fixed_dims, remarks);
  compilation.solution = std::move(solved.solution);
  compilation.unassuming = std::move(solved.unassuming);
  RemarkOnConditions(compilation.model, compilation.solution, remarks);
  CheckDimBindings(compilation, findings);
  findings.Append(
      BlameTypeCulprit(compilation, JudgeSizes(compilation, std::move(solved.findings))));
  KeepRequirements(compilation, findings);
  CheckEndsOfRanges(compilation, findings);
  compilation.solution.element_ranges = DeriveElementRanges(compilation);
}

}  // namespace bbc::core
