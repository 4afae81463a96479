#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "diag/checks/solve.h"
#include "dims/first_failure.h"
#include "fmt/format.h"
#include "rules/flow/flow.h"
#include "rules/flow/iteration.h"
#include "rules/operands.h"
#include "solve/schema_check.h"

namespace bbc::core {
namespace {

// Exporters give a `while` loop a limit of about 2^63 that stands for none.
constexpr std::int64_t kLeastEndlessLimit = std::int64_t{1} << 62;
// Up to here a counter is exact in i32 and in f32, which TensorFlow's exporter compares.
constexpr std::int64_t kTrialCounterLimit = std::int64_t{1} << 18;

// The counter or the condition of a Loop. Runtimes pass a scalar or a list of one, as declared.
Operand LoopControl(RuleContext& context, ValueId formal, ElementType type, Element value) {
  const DeclaredType* declared = context.model().values[formal].declared;
  const bool as_list = declared != nullptr && declared->shape && !declared->shape->empty();
  Fact fact{.shape = as_list ? Shape{1} : Shape::Scalar(), .contents = {.elements = {value}}};
  return {NewType(context, type), context.Intern(std::move(fact))};
}

// The plan, with a counter that goes up to `last`.
IterationPlan Counting(RuleContext& context, IterationPlan plan, Dim last) {
  const std::vector<ValueId>& formals = context.model().graphs[plan.body].inputs;
  plan.counter = VaryingSize(context, "iteration", last);
  plan.before = {LoopControl(context, formals[0], ElementType::kI64, plan.counter),
                 LoopControl(context, formals[1], ElementType::kBool, Cond(true))};
  return plan;
}

Cond AtCounter(Cond condition, Dim counter, Dim value) {
  const SymbolId symbol = SymbolsOf(counter).front();
  return Substitute(
      condition, [&](SymbolId id) { return id == symbol ? std::optional(value) : std::nullopt; });
}

Cond GoesOn(const RuleContext& context, Iteration& iteration) {
  const Fact* condition = iteration.Preview(0);
  return condition != nullptr ? TruthOf(context, *condition) : Cond();
}

// A loop whose condition compares a counter.
struct CountedLoop {
  Iteration iteration;
  Dim trips;
};

// Without its second operand, ONNX ignores the body's condition and ONNX Runtime does not.
bool MayBeCounted(const RuleContext& context, Iteration& iteration, Cond guard) {
  if (!context.Has(In(1)) || !guard.known() || guard.is_false()) return false;
  const Cond goes_on = GoesOn(context, iteration);
  return !goes_on.is_true() && !goes_on.is_false();
}

// The count is guessed from the condition over the first trips. The body is then solved with a
// counter that stays below the guess, which must show that it goes on until then and no further.
std::optional<CountedLoop> CountTrips(RuleContext& context, const IterationPlan& plan, Dim limit) {
  const bool limited = context.Has(In(0)) && limit.constant().value_or(0) < kLeastEndlessLimit;
  Iteration trial(context, Counting(context, plan, kTrialCounterLimit));
  Dim count = FirstFailure(GoesOn(context, trial), trial.counter()) + 1;
  if (limited) count = Min(count, limit);
  if (!count.known() || DependsOn(count, plan.mark)) return std::nullopt;

  const Dim last = Max(count - 1, 0);
  CountedLoop loop{.iteration = Iteration(context, Counting(context, plan, last)),
                   .trips = Max(count, 0)};
  const Dim counter = loop.iteration.counter();
  const Cond goes_on = GoesOn(context, loop.iteration);
  const auto stops = [&] {
    return Or(Not(AtCounter(goes_on, counter, last)), limited ? Ge(last + 1, limit) : Cond(false));
  };
  if (!HoldsUnder(context, plan.guard, stops) ||
      !HoldsUnder(context, And(plan.guard, Lt(counter, last)), [&] { return goes_on; })) {
    return std::nullopt;
  }
  if (!HoldsUnder(context, plan.guard, [&] { return Ge(count, 1); }) ||
      (!plan.guard.is_true() &&
       !HoldsUnder(context, Not(plan.guard), [&] { return Le(count, 0); }))) {
    loop.trips = Select(plan.guard, last + 1, 0);
  }
  return loop.trips.known() ? std::optional(std::move(loop)) : std::nullopt;
}

// What the body requires of the counter must hold in the first iteration and in the last.
void RequireAtCounter(RuleContext& context, const Region& body, Cond guard, Dim counter,
                      Dim value) {
  const SymbolId symbol = SymbolsOf(counter).front();
  for (const auto& [condition, node] : body.scope.requirements) {
    if (!std::ranges::binary_search(SymbolsOf(condition), symbol)) continue;
    RequireFor(context, node, Or(Not(guard), AtCounter(condition, counter, value)));
  }
}

Dim TripCount(RuleContext& context, Dim limit, Cond starts, Cond goes_on) {
  const Dim most = Max(limit, 0);
  if (And(starts, context.Has(In(0)) ? Ge(limit, 1) : Cond(true)).is_false()) return 0;
  if (goes_on.is_false() && starts.is_true() && (most.known() || !context.Has(In(0)))) {
    return context.Has(In(0)) ? Min(most, 1) : 1;
  }
  if (goes_on.is_true()) {
    if (const Dim exact = Select(starts, most, 0); exact.known()) return exact;
  }
  Dim least = context.Has(In(0)) ? Min(most, 1) : 1;
  if (!starts.is_true()) least = 0;
  return context.DataDependent("trips", least, most);
}

struct Trip {
  Cond guard;  // When it is made.
  Region region;
};

// The first two trips, as far as input sizes decide that they are made.
std::vector<Trip> ProbeFirstTrips(RuleContext& context, const IterationPlan& plan, Dim limit) {
  std::vector<Trip> trips;
  std::vector<Operand> arguments = plan.before;
  arguments.insert(arguments.end(), plan.state.begin(), plan.state.end());
  const ValueId counter = context.model().graphs[plan.body].inputs[0];
  Cond guard = plan.guard;
  for (std::int64_t index = 0; index < 2; ++index) {
    if (guard.is_false() || StageOf(guard) > DimStage::kInput || IsQuiet(context) ||
        OverBudget(context))
      break;
    arguments[0] = LoopControl(context, counter, ElementType::kI64, Dim(index));
    const Region& region =
        trips.emplace_back(Trip{guard, ProbeBody(context, plan, arguments, guard)}).region;
    if (region.fails() || region.scope.dead) break;
    for (std::size_t i = 0; i < plan.state.size(); ++i)
      arguments[i + 2].fact = region.results[i + 1].fact;
    guard = And(guard, TruthOf(context, *region.results[0].fact));
    if (context.Has(In(0))) guard = And(guard, Ge(limit, 2));
  }
  return trips;
}

void RequireOfTrips(RuleContext& context, std::vector<Trip>& trips, int carried) {
  for (Trip& trip : trips) RequireOfRegion(context, trip.region, trip.guard);
  if (trips.size() < 2 || trips[1].region.fails() || trips[1].region.scope.dead) return;
  for (int i = carried; i < context.output_count(); ++i) {
    const Shape& first = trips[0].region.results[i + 1].fact->shape;
    const Shape& second = trips[1].region.results[i + 1].fact->shape;
    // ONNX Runtime compares no more than their numbers of elements.
    const Cond equal = Eq(first.ElementCount(), second.ElementCount());
    if (first == second || (StageOf(equal) > DimStage::kInput && !equal.is_false())) continue;
    context.Require(Or(Not(trips[1].guard), equal), [&] {
      return Failure{
          &checks::kShapeMismatch,
          fmt::format(
              "output {} stacks results of the shape {} in the first trip and {} in the second", i,
              first, second),
          "give every trip's result one shape, or collect them in a carried sequence"};
    });
  }
}

void LoopRule(RuleContext& context) {
  const GraphId body = RegionOf(context, "body");
  if (!body) return;
  const int carried = std::max(context.input_count() - 2, 0);
  const auto results = static_cast<int>(context.model().graphs[body].outputs.size());
  RequireCount(context, "output", context.output_count(), carried, std::max(results - 1, carried));
  RequireRegionArity(context, body, carried + 2, context.output_count() + 1);

  RequireOneElement(context, 0, "the trip count", "give the number of trips as a scalar");
  RequireOneElement(context, 1, "the condition", "reduce it to one element");

  const Dim limit = InputScalar(context, 0);
  const Cond starts = context.Has(In(1)) ? TruthOf(context, context.Input(1)) : Cond(true);
  const Cond guard = context.Has(In(0)) ? And(starts, Ge(limit, 1)) : starts;
  IterationPlan plan{
      .body = body, .guard = guard, .mark = SymbolMark(context), .first_state_result = 1};
  for (int i = 0; i < carried; ++i) plan.state.push_back(context.OperandAt(In(i + 2)));
  plan = Counting(context, std::move(plan), Max(limit - 1, 0));
  std::vector<Trip> first_trips = ProbeFirstTrips(context, plan, limit);
  Iteration uncounted(context, plan);
  std::optional<CountedLoop> counted =
      MayBeCounted(context, uncounted, guard) ? CountTrips(context, plan, limit) : std::nullopt;
  Iteration& iteration = counted ? counted->iteration : uncounted;
  const Dim counter = iteration.counter();
  Region& region = iteration.Finish();
  if (!EquateTypes(context, region.results[0].type, NewType(context, ElementType::kBool))) {
    RuleContext::Fail(checks::kTypeMismatch, "the body's first output is not bool",
                      "make the first output the condition on which the loop goes on");
  }

  const Cond goes_on = TruthOf(context, *region.results[0].fact);
  RequireOfRegion(context, region, guard);
  if (!region.fails()) RequireOfTrips(context, first_trips, carried);
  if (!region.scope.dead && !region.fails() && counter.node() != nullptr) {
    RequireAtCounter(context, region, guard, counter, 0);
    if (counted || goes_on.is_true()) {
      RequireAtCounter(context, region, guard, counter, (counted ? counted->trips : limit) - 1);
    }
  }
  const Dim trips = counted ? counted->trips : TripCount(context, limit, starts, goes_on);
  for (int i = 0; i < context.output_count(); ++i) {
    context.Equate(Out(i), region.results[i + 1].type);
    if (i < carried) {
      context.SetOutput(i, iteration.FinalState(i, trips));
    } else {
      RequireTensorResult(*region.results[i + 1].fact, i + 1);
      context.SetShape(i, WithAxis(iteration.StackedShape(i + 1, trips), 0, trips, "axis"));
    }
  }
}

}  // namespace

void AddLoopRules(RuleRegistry& registry) { registry.Add("", {"Loop"}, LoopRule); }

}  // namespace bbc::core
