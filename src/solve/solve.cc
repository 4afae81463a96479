#include "solve/solve.h"

#include <algorithm>
#include <iterator>

#include "diag/remark_names.h"
#include "ir/locate.h"
#include "solve/declarations.h"
#include "solve/engine/collect.h"
#include "solve/engine/solver.h"

namespace bbc::core {
namespace {

// Abstract values take a concrete type last, when nothing else can settle them.
void Materialise(Solver& solver, std::span<Frame* const> entries) {
  TypeVars& types = solver.types;
  for (const bool by_variable : {true, false}) {
    // A node that runs again may add to the list.
    for (std::size_t i = 0; i < solver.defaults.size(); ++i) {
      const TypeDefault each = solver.defaults[i];
      if (static_cast<bool>(each.like) != by_variable || types.Types(each.var).only()) continue;
      if (by_variable ? types.Equate(each.var, each.like)
                      : types.Narrow(each.var, each.leaf, {.node = each.node})) {
        solver.worklist.Drain(solver);
      }
    }
  }
  const TypeId fallback = solver.lattice.Find(solver.model.conventions.unknown_input_type);
  if (!fallback) return;
  for (Frame* frame : entries) {
    for (const ValueId input : solver.model.GraphOf(frame->body).inputs) {
      if (solver.TypesOf(*frame, input) == solver.lattice.Leaves(kAnyType) &&
          types.Narrow(solver.TypeOf(*frame, input), fallback, {.value = input})) {
        solver.worklist.Drain(solver);
      }
    }
  }
}

// A subgraph that is passed to a function is not followed, but the calls in it do run.
void SolveUnseenCalls(Solver& solver) {
  const Model& model = solver.model;
  for (const Node& node : model.nodes) {
    const Graph& graph = model.graphs[node.graph];
    const BodyId callee = model.ops[node.op].callee;
    if (callee && !node.broken && graph.owner && !solver.branches[node.graph].solved &&
        solver.branches[model.bodies[graph.body].graph].solved) {
      solver.calls.SolveForAnyCall(solver, callee, /*dead=*/false);
    }
  }
}

// Functions that nothing reached are typed as far as holds for any call.
void SolveUncalledFunctions(Solver& solver) {
  IdVector<BodyId, bool> solved(solver.model.bodies.size());
  std::size_t seen = 0;
  for (const BodyId body : solver.model.bodies.ids()) {
    for (; seen < solver.frames.size(); ++seen) {
      if (!solver.frames[seen].scratch) solved[solver.frames[seen].body] = true;
    }
    if (!solved[body]) solver.calls.SolveForAnyCall(solver, body, /*dead=*/true);
  }
}

}  // namespace

std::vector<BodyId> EntryPoints(const Model& model) {
  if (model.main) return {model.main};
  IdVector<BodyId, bool> called(model.bodies.size());
  for (const Op& op : model.ops) {
    if (op.callee) called[op.callee] = true;
  }
  std::vector<BodyId> entries;
  for (const BodyId body : model.bodies.ids()) {
    if (!called[body]) entries.push_back(body);
  }
  return entries;
}

Solution Solve(const SolveInput& input, Findings& findings, const Remarks& remarks) {
  Solver solver(input, findings, remarks);
  const Model& model = input.model;
  std::vector<Frame*> entries;
  InputFacts stated;
  for (const BodyId body : EntryPoints(model)) {
    Frame& frame = *entries.emplace_back(&solver.NewFrame(body));
    std::ranges::copy(SeedInputs(solver, frame), std::back_inserter(stated));
    solver.SolveGraph(frame, model.bodies[body].graph);
  }
  solver.worklist.Drain(solver);
  if (model.main) {
    CheckDeclaredTypes(solver, *entries.front());
    solver.worklist.Drain(solver);
  }
  Materialise(solver, entries);
  SolveUnseenCalls(solver);
  SolveUncalledFunctions(solver);
  Solution solution = CollectSolution(solver);
  for (const auto& [value, fact] : stated) solution.values[value].fact = fact;
  return solution;
}

void RemarkOnConditions(const Model& model, const Solution& solution, const Remarks& remarks) {
  for (const auto& [name, conditions] : {std::pair(&remarks::kRequirement, &solution.requirements),
                                         {&remarks::kAssumption, &solution.assumptions}}) {
    for (const SizeCondition& each : *conditions) {
      remarks.Emit(*name, [&] {
        return RemarkBody{PlaceOf(model, each.node), {{"condition", ToString(each.condition)}}};
      });
    }
  }
}

}  // namespace bbc::core
