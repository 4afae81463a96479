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
    const auto take = [&] { return std::move(failure.diagnostic); };
    if (!avoidable) {
      ReportHeld(solver, std::move(failure));
    } else if (solver.scopes.current().quiet) {
      return;
    } else if (!guard.known() && failure.stops_loading) {
      solver.findings.ReportOnce(*failure.check, failure.cause, take);
    } else if (!guard.known() || failure.stops_artifact) {
      failure.diagnostic.message =
          "this fails whenever it is reached: " + failure.diagnostic.message;
      if (failure.stops_artifact) {
        failure.diagnostic.notes.emplace_back(
            "a runtime that checks it may refuse to load the artifact");
      }
      solver.findings.ReportOnce(checks::kBranchAlwaysFails, failure.cause, take);
    }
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
  if (own_scope) region.scope = solver.scopes.Leave();
  if (options.repeats_from) MarkVarying(solver, *options.repeats_from);
  return region;
}

void SolveOpaqueRegions(RuleContext& context) {
  for (const Attribute& attribute : context.node().attributes) {
    if (!attribute.graph) continue;
    Region region =
        SolveRegion(context, attribute.graph, {}, {.repeats_from = SymbolMark(context)});
    // No runtime is known to check them when it loads the model.
    for (HeldFailure& failure : region.scope.failures) {
      failure.stops_loading = failure.stops_artifact = false;
    }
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

void RemarkBranchFolded(const RuleContext& context, bool condition) {
  context.solver().Remark(remarks::kBranchFolded, context.node_id(),
                          [&] { return RemarkArgs{{"condition", condition}}; });
}

}  // namespace bbc::core
