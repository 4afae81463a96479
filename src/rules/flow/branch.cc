#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/flow/flow.h"
#include "solve/engine/regions.h"

namespace bbc::core {
namespace {

// One of two sizes, chosen by `condition`. Symbols from `mark` on exist in one branch only.
Dim ChooseSize(RuleContext& context, Cond condition, Dim a, Dim b, std::size_t mark) {
  if (a == b) return a;
  if (StageOf(a) == DimStage::kUnknown || StageOf(b) == DimStage::kUnknown) return {};
  if (DependsOn(a, mark) || DependsOn(b, mark)) return context.DataDependent("branch_size", 0, {});
  if (condition.known()) {
    const auto equal = [&] { return Eq(Simplify(a), Simplify(b)); };
    if (!HasPrecondition(b) && HoldsUnder(context, condition, equal)) return b;
    if (!HasPrecondition(a) && HoldsUnder(context, Not(condition), equal)) return a;
    const Dim chosen = Select(condition, a, b);
    if (chosen.known() || StageOf(condition) <= DimStage::kInput) return chosen;
  }
  if (HasPrecondition(a) || HasPrecondition(b)) return context.DataDependent("branch_size", 0, {});
  return context.DataDependent("branch_size", Max(Min(a, b), 0), Max(a, b));
}

Fact JoinResults(RuleContext& context, Cond condition, const Fact* a, const Fact* b,
                 std::size_t mark) {
  Fact joined = *JoinFacts(context, a, b);
  if (!joined.form.plain()) return joined;
  if (a->shape.ranked() && b->shape.ranked() && !joined.shape.ranked()) {
    context.GiveUp("the branches give tensors of different ranks");
  }
  for (int axis = 0; axis < joined.shape.rank(); ++axis) {
    joined.shape = joined.shape.With(
        axis, ChooseSize(context, condition, a->shape[axis], b->shape[axis], mark));
  }
  return joined;
}

// Whichever branch the data picks, what one of them requires must hold.
void RequireOfEitherBranch(RuleContext& context, const Region& a, const Region& b) {
  const auto all_of = [](const Region& region) {
    Cond all(true);
    for (const SizeCondition& each : region.scope.requirements) {
      if (StageOf(each.condition) <= DimStage::kInput) all = And(all, each.condition);
    }
    return all;
  };
  const Cond either = Or(a.fails() ? Cond(false) : all_of(a), b.fails() ? Cond(false) : all_of(b));
  if (either.node() == nullptr) return;
  const Region& source = a.fails() ? b : a;
  RequireFor(context, source.scope.requirements.front().node, either);
}

void EquateBranchTypes(RuleContext& context, int output, Operand a, Operand b) {
  const bool forms_differ = a.fact->form.known() && b.fact->form.known() &&
                            a.fact->form != b.fact->form &&
                            a.fact->form.Inside(Container::kOptional) != b.fact->form &&
                            b.fact->form.Inside(Container::kOptional) != a.fact->form;
  if (forms_differ || !EquateTypes(context, a.type, b.type)) {
    const auto text = [&](Operand result) {
      return result.fact->form.Around(context.lattice().Describe(context.Types(result.type)));
    };
    throw Failure{.check = &checks::kTypeMismatch,
                  .message = fmt::format("output {} is {} in `then_branch` and {} in `else_branch`",
                                         output, text(a), text(b)),
                  .help = "give both branches one type, with a Cast at the end of one",
                  .sides = {{ValueId(), a.type}, {ValueId(), b.type}}};
  }
  context.Equate(Out(output), a.type);
}

void IfRule(RuleContext& context) {
  const GraphId then_graph = RegionOf(context, "then_branch");
  const GraphId else_graph = RegionOf(context, "else_branch");
  if (!then_graph || !else_graph) return;
  RequireRegionArity(context, then_graph, 0, context.output_count());
  RequireRegionArity(context, else_graph, 0, context.output_count());
  RequireOneElement(context, 0, "the condition",
                    "reduce it to one element, or use Where to choose element by element");

  const Cond condition = TruthOf(context, context.Input(0));
  const Cond opposite = Not(condition);
  const std::size_t mark = SymbolMark(context);
  Region then_region = SolveRegion(context, then_graph, {}, {.guard = condition});
  Region else_region = SolveRegion(context, else_graph, {}, {.guard = opposite});
  const bool then_ends = !then_region.scope.dead && !then_region.fails();
  const bool else_ends = !else_region.scope.dead && !else_region.fails();
  if (then_region.scope.dead != else_region.scope.dead) {
    RemarkBranchFolded(context, else_region.scope.dead);
  }

  const bool both_fail = then_region.fails() && else_region.fails();
  if (StageOf(condition) > DimStage::kInput && !then_region.scope.dead && !else_region.scope.dead) {
    AssumeOfRegion(context, then_region, condition);
    AssumeOfRegion(context, else_region, opposite);
    RequireOfEitherBranch(context, then_region, else_region);
  }
  RequireOfRegion(context, then_region, both_fail ? Cond(true) : condition);
  RequireOfRegion(context, else_region, both_fail ? Cond(true) : opposite);

  for (int i = 0; i < context.output_count(); ++i) {
    const Operand a = then_region.results[i];
    const Operand b = else_region.results[i];
    EquateBranchTypes(context, i, a, b);
    if (then_ends == else_ends) {
      context.SetOutput(i, JoinResults(context, condition, a.fact, b.fact, mark));
    } else {
      context.SetOutput(i, then_ends ? *a.fact : *b.fact);
    }
  }
}

}  // namespace

void AddBranchRules(RuleRegistry& registry) { registry.Add("", {"If"}, IfRule); }

}  // namespace bbc::core
