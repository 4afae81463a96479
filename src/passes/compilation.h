#pragma once

#include <map>
#include <string>

#include "bindings/spec.h"
#include "diag/findings.h"
#include "diag/remarks.h"
#include "ir/model.h"
#include "passes/slot_plan.h"
#include "solve/problem.h"
#include "solve/registry.h"
#include "solve/solution.h"

namespace bbc::core {

// What the passes read, and what each leaves for the next.
struct Compilation {
  const Model& model;
  const Spec& spec;
  const Lattice& lattice;
  const RuleRegistry& rules;
  bool permissive = false;
  // If the model is an artifact: the dims that were fixed in it, and so are no longer there.
  std::map<std::string, std::int64_t> fixed_earlier;

  SlotPlan slots;
  Problem problem;
  Solution solution;
};

// The four passes, in order. Each goes on past errors, and stays silent about their consequences.
void RefineSlots(Compilation& compilation, Findings& findings, const Remarks& remarks);
void Propagate(Compilation& compilation, Findings& findings, const Remarks& remarks);
void SolveTypes(Compilation& compilation, Findings& findings, const Remarks& remarks);
void Validate(const Compilation& compilation, Findings& findings, const Remarks& remarks);

}  // namespace bbc::core
