// An If whose condition is known.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "rewrite/patterns.h"

namespace bbc::core::rewrite {

Outcome KnownBranch(const Site& site) {
  const bool holds = site.IsAll(site.In(0), 1);
  if ((!holds && !site.IsAll(site.In(0), 0)) || site.ShapeOf(site.In(0)).ElementCount() != 1) {
    return {};
  }
  const Draft& draft = site.draft();
  const Attribute* branch =
      FindAttribute(site.node().attributes, holds ? "then_branch" : "else_branch");
  if (branch == nullptr || !branch->graph) return {};
  const std::vector<ValueId>& results = draft.model().graphs[branch->graph].outputs;
  if (results.size() != site.node().outputs.size()) return {};
  const auto is_pinned = [&](ValueId value) { return draft.values[value].pinned; };
  const auto is_sparse = [&](ValueId value) {
    return draft.values[value].stored && draft.model().tensors[draft.values[value].stored].sparse;
  };
  const std::vector<ValueId>& weights = draft.graphs[branch->graph].weights;
  if (std::ranges::any_of(weights, is_pinned) || std::ranges::any_of(weights, is_sparse)) {
    return Missed{"a weight of the branch cannot move"};
  }

  Patch patch = site.NewPatch();
  patch.inlined = branch->graph;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const ValueId output = site.node().outputs[i];
    const ValueId result = draft.Resolve(results[i]);
    patch.results.emplace_back();
    if (!output || !draft.IsAlive(output)) continue;
    if (site.FactOf(result).form != site.FactOf(output).form) {
      return Missed{"the branch gives another kind of value than the If"};
    }
    // Anywhere else the Identity goes at once.
    const bool copy_stays =
        draft.values[output].port &&
        (!draft.values[result].producer || std::ranges::count(results, results[i]) > 1);
    if (copy_stays &&
        !(site.FactOf(output).form.plain() && site.CanAdd("Identity", site.TypeOf(output)))) {
      return Missed{"the target does not run an op that it needs"};
    }
    patch.results.back() = patch.AddNode({.op = "Identity", .inputs = {result}});
  }
  return draft.FindOp("Identity", site.node().graph) != nullptr ? Outcome(patch) : Outcome();
}

}  // namespace bbc::core::rewrite
