#pragma once

#include <map>
#include <optional>
#include <string>

#include "bindings/spec.h"
#include "compilation/kept_requirements.h"
#include "compilation/slot_plan.h"
#include "diag/findings.h"
#include "diag/remarks.h"
#include "ir/model.h"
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
  // If the model was simplified. Once it is solved, these are the first of its requirements.
  std::optional<KeptRequirements> kept;
  bool defers_targets = false;  // They apply to the model that rewrites will make of this one.

  SlotPlan slots;
  Problem problem;
  Solution solution;
  std::optional<Solution> unassuming;  // Made with no assumptions, if `solution` needed any.

  // What holds at every size at which the model runs. Its dims are of a DimEnv of its own, in which
  // the input dims have the same names and ids.
  const Solution& certain() const { return unassuming ? *unassuming : solution; }
};

}  // namespace bbc::core
