#pragma once

#include "diag/findings.h"
#include "diag/remarks.h"
#include "ir/model.h"
#include "solve/problem.h"
#include "solve/registry.h"
#include "solve/solution.h"

namespace bbc::core {

struct SolveInput {
  const Model& model;
  const Lattice& lattice;
  const RuleRegistry& rules;
  const Problem& problem;
};

Solution Solve(const SolveInput& input, Findings& findings, const Remarks& remarks);

void RemarkOnConditions(const Model& model, const Solution& solution, const Remarks& remarks);

// The bodies that a runtime starts: the main graph or, without one, what nothing calls.
std::vector<BodyId> EntryPoints(const Model& model);

}  // namespace bbc::core
