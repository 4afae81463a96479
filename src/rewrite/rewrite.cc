#include "rewrite/rewrite.h"

#include <algorithm>
#include <cstddef>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "dims/effort.h"
#include "ir/draft_layout.h"
#include "rewrite/sweep.h"

namespace bbc::core {
namespace {

constexpr int kMaxSweeps = 8;

// What is known of a function's input holds only at the calls that pass it.
bool SomeCallOmitsAnInput(const Model& model) {
  return std::ranges::any_of(model.nodes, [&](const Node& node) {
    const BodyId callee = model.ops[node.op].callee;
    return callee && (node.inputs.size() < model.GraphOf(callee).inputs.size() ||
                      std::ranges::count(node.inputs, ValueId()) > 0);
  });
}

void GiveFacts(Draft& draft, const Solution& solution) {
  const Model& model = draft.model();
  const bool doubts_functions = SomeCallOmitsAnInput(model);
  for (const ValueId id : model.values.ids()) {
    const SolvedValue& solved = solution.values[id];
    const Value& value = model.values[id];
    const bool is_input = value.kind == ValueKind::kInput;
    if (solved.unreached || solved.poisoned ||
        (is_input && doubts_functions && model.graphs[value.graph].body != model.main)) {
      continue;
    }
    draft.values[id].element = ElementOf(solved.type);
    draft.values[id].fact = solved.fact;
    if (!is_input) continue;
    // The solution states all other facts in this way.
    draft.values[id].fact =
        solution.facts->MapDims(solved.fact, {.dim = [](Dim dim) { return Simplify(dim); },
                                              .cond = [](Cond cond) { return Simplify(cond); }});
  }
}

void RemoveUnused(Rewritten& rewritten) {
  Draft& draft = rewritten.draft;
  const Model& model = draft.model();
  for (const GraphId graph : model.graphs.ids()) {
    for (const ValueId weight : model.graphs[graph].weights) {
      if (draft.IsAlive(weight) || draft.graphs[graph].frozen) continue;
      rewritten.made.push_back({.pattern = "unused-weight", .value = weight});
      draft.saved_bytes += draft.BytesOf(weight);
    }
  }
  for (const NodeId node : model.nodes.ids()) {
    if (!draft.IsUnused(node)) continue;
    rewritten.made.push_back({.pattern = "unused-node", .node = node});
    draft.Remove(node);
  }
}

// Writing the draft leaves these out.
void NoteUnusedFunctionsAndImports(Rewritten& rewritten) {
  const Model& model = rewritten.draft.model();
  const IdVector<BodyId, bool> bodies = BodiesInUse(rewritten.draft);
  for (const BodyId body : model.bodies.ids()) {
    if (!bodies[body]) rewritten.made.push_back({.pattern = "unused-function", .function = body});
  }
  const std::set<std::string_view> domains = DomainsInUse(rewritten.draft, bodies);
  for (const OpsetImport& import : model.bodies[model.main].imports) {
    if (domains.contains(import.domain)) continue;
    rewritten.made.push_back({.pattern = "unused-import", .function = model.main});
  }
}

}  // namespace

Rewritten Rewrite(const Model& model, const Solution& solution, const RewriteHost& host) {
  DimEnv& env = *solution.env;
  env.effort().Grant(Effort::kMost);
  env.Push();
  const absl::Cleanup forget = [&] { env.Pop(); };
  for (const SizeCondition& required : solution.requirements) env.Learn(required.condition);
  for (const Cond promised : host.promised) env.Learn(promised);

  Rewritten rewritten{.draft = Draft(model, *solution.facts, host.pinned)};
  GiveFacts(rewritten.draft, solution);
  RemoveUnused(rewritten);
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    const std::size_t before = rewritten.made.size();
    rewrite::Sweep(rewritten, solution, host);
    if (rewritten.made.size() == before) break;
  }
  NoteUnusedFunctionsAndImports(rewritten);
  return rewritten;
}

}  // namespace bbc::core
