#include "solve/engine/collect.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "solve/engine/conditions.h"

namespace bbc::core {
namespace {

// A fact as the solution states it: simplified, and without sizes that vary within one run.
class FactFinisher {
 public:
  explicit FactFinisher(Solver& solver) : solver_(solver) {}

  const Fact* operator()(const Fact* fact) {
    const Fact*& finished = finished_[fact];
    if (finished != nullptr) return finished;
    finished = solver_.scopes.Current(fact);
    if (solver_.varying_symbols.empty()) return finished;
    finished = solver_.solution.facts->MapDims(
        finished, {.dim = [&](Dim dim) { return Varies(SymbolsOf(dim)) ? Dim() : dim; },
                   .cond = [&](Cond cond) { return Varies(SymbolsOf(cond)) ? Cond() : cond; }});
    return finished;
  }

 private:
  bool Varies(const std::vector<SymbolId>& symbols) const {
    const std::vector<bool>& varying = solver_.varying_symbols;
    return std::ranges::any_of(
        symbols, [&](SymbolId id) { return id.index() < varying.size() && varying[id.index()]; });
  }

  Solver& solver_;
  absl::flat_hash_map<const Fact*, const Fact*> finished_;
};

void CollectCallTypes(Solver& solver, const Frame& frame) {
  std::vector<TypeId> types;
  types.reserve(frame.ids.size());
  for (const ValueId id : frame.ids) {
    const TypeId type =
        frame[id].reached && !frame[id].absent ? solver.TypesOf(frame, id).only() : TypeId();
    types.push_back(type || frame[id].absent ? type : kAnyType);
  }
  solver.solution.call_types[frame.body].insert(std::move(types));
}

void CollectCallFacts(Solver& solver, const Frame& frame, FactFinisher& finish) {
  std::vector<const Fact*> facts;
  facts.reserve(frame.ids.size());
  for (const ValueId id : frame.ids) facts.push_back(finish(frame[id].fact));
  solver.solution.call_facts[frame.body].insert(std::move(facts));
}

void CollectFrame(Solver& solver, const Frame& frame, FactFinisher& finish) {
  Solution& solution = solver.solution;
  for (const ValueId id : frame.ids) {
    const ValueState& state = frame[id];
    if (state.absent) continue;
    const Value& value = solver.model.values[id];
    const SolvedValue found{.type = solver.lattice.Cover(solver.TypesOf(frame, id)),
                            .fact = solver.model.IsMainInput(id) ? state.fact : finish(state.fact),
                            .poisoned = state.poisoned || value.kind == ValueKind::kBroken,
                            .unreached = !state.reached};
    SolvedValue& solved = solution.values[id];
    if (solved.fact == nullptr) {
      solved = found;
      if (state.type) solution.type_origins[id] = solver.types.Origin(state.type);
      continue;
    }
    solved = {.type = solver.lattice.Join(solved.type, found.type),
              .fact = solution.facts->Join(solved.fact, found.fact),
              .poisoned = solved.unreached == found.unreached
                              ? solved.poisoned || found.poisoned
                              : (found.unreached ? solved : found).poisoned,
              .unreached = solved.unreached && found.unreached};
  }
}

}  // namespace

Solution CollectSolution(Solver& solver) {
  const Model& model = solver.model;
  Solution& solution = solver.solution;
  solution.values = IdVector<ValueId, SolvedValue>(model.values.size());
  solution.type_origins = IdVector<ValueId, TypeOrigin>(model.values.size());
  solution.env->effort().Grant(Budget::kStepsPerStage);
  FactFinisher finish(solver);
  for (const Frame& frame : solver.frames) {
    if (frame.scratch) continue;
    CollectFrame(solver, frame, finish);
    if (!frame.call) continue;
    CollectCallTypes(solver, frame);
    CollectCallFacts(solver, frame, finish);
  }
  for (SolvedValue& value : solution.values) {
    if (value.fact == nullptr) value = {.fact = solution.facts->unknown(), .unreached = true};
  }
  for (const TypeVar shared : solver.shared_types) {
    solution.shared_types.push_back(solver.lattice.Cover(solver.types.Types(shared)));
  }
  for (const GraphId graph : model.graphs.ids()) {
    const Solver::BranchUse use = solver.branches[graph];
    if (use.skipped && !use.taken) solution.dead_branches.push_back(graph);
  }
  for (const auto& [graph, premise] : solver.region_premises) {
    if (Prove(premise) == Truth::kNo) solution.unfit_regions.insert(graph);
  }
  StateConditions(solver.scopes.Leave(), solution);
  return std::move(solution);
}

std::string DescribeValue(const Lattice& lattice, const Solution& solution, ValueId value) {
  const SolvedValue& solved = solution.values[value];
  return DescribeType(lattice, lattice.Leaves(solved.type), *solved.fact);
}

}  // namespace bbc::core
