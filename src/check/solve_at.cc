#include "check/solve_at.h"

#include <algorithm>
#include <utility>

#include "diag/checks/solve.h"
#include "solve/engine/conditions.h"
#include "solve/solve.h"

namespace bbc::core {

Solved SolveAt(Compilation& compilation, FixedDims sizes, Assuming assuming,
               const Remarks& remarks) {
  Problem& problem = compilation.problem;
  std::swap(problem.assuming, assuming);
  std::swap(problem.fixed_dims, sizes);
  Solved solved;
  solved.solution = Solve({compilation.model, compilation.lattice, compilation.rules, problem},
                          solved.findings, remarks);
  std::swap(problem.assuming, assuming);
  std::swap(problem.fixed_dims, sizes);
  return solved;
}

Solved SolveForVerdict(Compilation& compilation, const FixedDims& sizes, const Remarks& remarks) {
  Solved solved = SolveAt(compilation, sizes, Assuming::kAnything, remarks);
  // A failure that only a narrower set of sizes shows is no fault of the model.
  const auto is_failure = [](const Diagnostic& each) {
    return each.level == Level::kError || each.name == checks::kBranchAlwaysFails.name;
  };
  if (solved.solution.narrowed && std::ranges::any_of(solved.findings.all(), is_failure)) {
    solved = SolveAt(compilation, sizes, Assuming::kNonEmptyInputs);
  }
  if (!solved.solution.assumptions.empty()) {
    solved.unassuming = SolveAt(compilation, sizes, Assuming::kNothing).solution;
    Corroborate(solved.solution, *solved.unassuming);
  }
  return solved;
}

}  // namespace bbc::core
