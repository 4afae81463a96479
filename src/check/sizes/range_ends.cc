#include "check/sizes/range_ends.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "check/sizes/violations.h"
#include "check/solve_at.h"
#include "compilation/bind_inputs.h"
#include "compilation/size_choice.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

using RangedDims = std::vector<std::pair<std::string, const DimSpec*>>;

// Tells whether the model fails at the sizes.
bool ReportFailureAt(Compilation& compilation, const RangedDims& ranged, const NamedSizes& sizes,
                     Findings& findings) {
  FixedDims fixed = compilation.problem.fixed_dims;
  std::vector<std::string> facts;
  for (const auto& [name, range] : ranged) {
    fixed.emplace(name, sizes.at(name));
    facts.push_back(BoundFact(name, *range, sizes.at(name)));
  }
  const Solved solved = SolveForVerdict(compilation, fixed);
  const auto failure = std::ranges::find(solved.findings.all(), Level::kError, &Diagnostic::level);
  if (failure == solved.findings.all().end()) return false;
  Diagnostic diagnostic = *failure;
  diagnostic.message = fmt::format("{}, and then {}", JoinWords(facts, "and"), diagnostic.message);
  for (const auto& [node, reason] : compilation.solution.first_unknowns) {
    if (solved.solution.first_unknowns.contains(node)) continue;
    diagnostic.notes.push_back(fmt::format("no requirement says so, because of {}: {}",
                                           NameNode(compilation.model, node), reason));
    break;
  }
  findings.Report(checks::kRequirementViolated, std::move(diagnostic));
  return true;
}

}  // namespace

void CheckEndsOfRanges(Compilation& compilation, Findings& findings) {
  const Solution& solution = compilation.solution;
  const auto has_rule = [&](const auto& unknown) {
    return !solution.unknown_ops.contains(compilation.model.nodes[unknown.first].op);
  };
  if (findings.has_errors() || std::ranges::none_of(solution.first_unknowns, has_rule)) return;
  RangedDims ranged;
  for (const InputDim& dim : solution.input_dims) {
    const BoundDim* bound = FindBoundDim(compilation.spec, dim);
    if (bound == nullptr || dim.dim.constant() || !bound->second.formula.empty()) continue;
    ranged.emplace_back(dim.name, &bound->second);
  }
  if (ranged.empty()) return;
  const SizeChoice choice(compilation.spec, solution, solution.requirements);
  std::set<NamedSizes> tried;
  for (const std::optional<NamedSizes>& sizes :
       {choice.Least(1), choice.Greatest(), choice.Least()}) {
    if (sizes && tried.insert(*sizes).second &&
        ReportFailureAt(compilation, ranged, *sizes, findings)) {
      return;
    }
  }
}

}  // namespace bbc::core
