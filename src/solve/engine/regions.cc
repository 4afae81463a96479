#include "solve/engine/regions.h"

#include <algorithm>

#include "diag/checks/solve.h"
#include "diag/remark_names.h"
#include "fmt/format.h"
#include "solve/engine/solver.h"
#include "solve/explain/report.h"

namespace bbc::core {
namespace {

bool IsAboutInputs(Cond condition) { return StageOf(condition) <= DimStage::kInput; }

template <typename Formula>
bool HasSymbolFrom(Formula formula, std::size_t mark) {
  if (formula.node() == nullptr) return false;
  const std::vector<SymbolId> symbols = SymbolsOf(formula);
  return !symbols.empty() && symbols.back().index() >= mark;
}

void ReportRegionFailures(Solver& solver, Region& region, Cond guard) {
  // Where sizes decide, the model runs only at those that keep out of the region.
  const NodeId culprit = region.scope.failures.front().node;
  const bool avoidable = !guard.known() || solver.scopes.Require(Not(guard), culprit);
  for (HeldFailure& failure : region.scope.failures) {
    if (!avoidable) {
      ReportHeld(solver, std::move(failure));
    } else if (!guard.known() && !solver.scopes.current().quiet) {
      failure.diagnostic.message =
          "this fails whenever it is reached: " + failure.diagnostic.message;
      solver.findings.ReportOnce(checks::kBranchAlwaysFails, failure.cause,
                                 [&] { return std::move(failure.diagnostic); });
    }
  }
}

// Runtimes infer the shapes of a subgraph without a look at its guard.
void NoteFit(Solver& solver, GraphId graph, const Scope& scope, Cond guard) {
  if (scope.scratch) return;
  if (scope.unfit || !scope.failures.empty()) solver.solution.unfit_regions.insert(graph);
  if (!scope.dead && guard.node() != nullptr) solver.region_premises.emplace_back(graph, guard);
  for (const SizeCondition& each : scope.requirements) {
    solver.region_premises.emplace_back(graph, each.condition);
  }
}

}  // namespace

GraphId RegionOf(RuleContext& context, std::string_view attribute) {
  const Attribute* found = context.FindAttribute(attribute);
  if (found == nullptr || !found->graph) {
    RuleContext::Fail(checks::kMissingAttribute,
                      fmt::format("{} needs the attribute `{}`", context.op().name, attribute),
                      fmt::format("set `{}` to a graph", attribute));
  }
  if (context.model().graphs[found->graph].owner == context.node_id()) return found->graph;
  context.GiveUp("its subgraph is an attribute of a call");
  return {};
}

Region SolveRegion(RuleContext& context, GraphId graph, std::span<const Operand> arguments,
                   const RegionOptions& options) {
  Solver& solver = context.solver();
  Frame& frame = context.frame();
  const Graph& solved = solver.model.graphs[graph];
  for (std::size_t i = 0; i < std::min(arguments.size(), solved.inputs.size()); ++i) {
    frame[solved.inputs[i]] = {.fact = arguments[i].fact, .type = arguments[i].type};
  }
  const bool outer_dead = solver.scopes.current().dead;
  // One that surely runs, and once, shares the node's scope and all that is learned in it.
  const bool own_scope = !options.guard.is_true() || options.scratch || options.repeats_from;
  if (own_scope) {
    Scope& scope = solver.scopes.Enter(options.guard);
    scope.quiet |= options.scratch;
    scope.scratch |= options.scratch;
    scope.probing = options.probing;
  }
  if (!outer_dead && !solver.scopes.current().scratch) {
    Solver::BranchUse& use = solver.branches[graph];
    (solver.scopes.current().dead ? use.skipped : use.taken) = true;
  }
  solver.SolveGraph(frame, graph);

  Region region;
  for (const ValueId result : solved.outputs) {
    region.results.push_back(
        result ? Operand{solver.TypeOf(frame, result), solver.scopes.Current(frame[result].fact)}
               : Operand{.fact = solver.solution.facts->unknown()});
  }
  if (own_scope) {
    region.scope = solver.scopes.Leave();
    NoteFit(solver, graph, region.scope, options.guard);
  }
  if (options.repeats_from) MarkVarying(solver, *options.repeats_from);
  return region;
}

void SolveOpaqueRegions(RuleContext& context) {
  for (const Attribute& attribute : context.node().attributes) {
    if (!attribute.graph) continue;
    Region region =
        SolveRegion(context, attribute.graph, {}, {.repeats_from = SymbolMark(context)});
    RequireOfRegion(context, region, Cond());
  }
}

void AssumeOfRegion(RuleContext& context, const Region& region, Cond guard) {
  if (region.scope.dead) return;
  for (const auto& [condition, node] : region.scope.assumptions) {
    const Cond guarded = IsAboutInputs(guard) ? Or(Not(guard), condition) : Cond();
    context.solver().scopes.Inherit(guarded.known() ? guarded : condition, node);
  }
}

void RequireOfRegion(RuleContext& context, Region& region, Cond guard) {
  if (region.scope.dead) return;
  AssumeOfRegion(context, region, guard);
  if (!IsAboutInputs(guard)) guard = Cond();
  if (region.fails()) {
    ReportRegionFailures(context.solver(), region, guard);
    return;
  }
  if (!guard.known()) return;
  for (const auto& [condition, node] : region.scope.requirements) {
    RequireFor(context, node, Or(Not(guard), condition));
  }
}

void RequireFor(RuleContext& context, NodeId node, Cond condition) {
  if (!IsAboutInputs(condition) || context.solver().scopes.Require(condition, node)) return;
  RuleContext::Fail(
      checks::kShapeMismatch,
      fmt::format("no input size lets the subgraph of this {} run", context.op().name),
      "check the sizes that its nodes need against those of its operands");
}

std::size_t SymbolMark(const RuleContext& context) {
  return context.solver().solution.env->symbol_count();
}

Dim VaryingSize(RuleContext& context, std::string_view name, Dim max) {
  return context.solver().solution.env->NewSymbol(
      {.name = std::string(name), .stage = DimStage::kData, .max = max});
}

bool DependsOn(Dim dim, std::size_t mark) { return HasSymbolFrom(dim, mark); }

const Fact* ForgetFrom(RuleContext& context, const Fact* fact, std::size_t mark) {
  return context.solver().solution.facts->MapDims(
      fact, {.dim = [&](Dim dim) { return HasSymbolFrom(dim, mark) ? Dim() : dim; },
             .cond = [&](Cond cond) { return HasSymbolFrom(cond, mark) ? Cond() : cond; }});
}

bool HoldsUnder(RuleContext& context, Cond guard, absl::FunctionRef<Cond()> claim) {
  Scopes& scopes = context.solver().scopes;
  scopes.Enter(guard);
  const bool holds = Prove(claim()) == Truth::kYes;
  scopes.Leave();
  return holds;
}

const Fact* JoinFacts(RuleContext& context, const Fact* a, const Fact* b) {
  return context.solver().solution.facts->Join(a, b);
}

TypeVar NewType(RuleContext& context, const TypeSet& types) {
  return context.solver().types.New(types, {.node = context.node_id()});
}

bool EquateTypes(RuleContext& context, TypeVar a, TypeVar b) {
  return !a || !b || context.solver().types.Equate(a, b);
}

bool OverBudget(RuleContext& context) {
  if (context.solver().budget.allows_round()) return false;
  context.solver().ReportCutShort(context.node_id());
  return true;
}

bool IsQuiet(const RuleContext& context) {
  const Scope& scope = context.solver().scopes.current();
  return scope.quiet || scope.dead;
}

void NoteEmptyStack(RuleContext& context, ValueId item) {
  Solver& solver = context.solver();
  if (item && !solver.scopes.current().scratch) solver.solution.items_of_empty_stacks.insert(item);
}

void RemarkBranchFolded(const RuleContext& context, bool condition) {
  context.solver().Remark(remarks::kBranchFolded, context.node_id(),
                          [&] { return RemarkArgs{{"condition", condition}}; });
}

}  // namespace bbc::core
