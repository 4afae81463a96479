#include "rules/flow/iteration.h"

#include <algorithm>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/flow/flow.h"

namespace bbc::core {
namespace {

constexpr int kMaxWidenings = 8;

const Fact* WithVaryingSizes(RuleContext& context, Fact fact) {
  if (fact.form.outermost() == Container::kSequence && !fact.length.known()) {
    fact.length = VaryingSize(context, "carried_length");
  }
  for (int axis = 0; fact.form.plain() && axis < fact.shape.rank(); ++axis) {
    if (fact.shape[axis].known()) continue;
    fact.shape = fact.shape.With(axis, VaryingSize(context, "carried_size"));
  }
  return context.Intern(std::move(fact));
}

// After no trip, ONNX Runtime gives a Loop's stacked result 0 for each size that it does not know,
// and one axis if it knows no rank. It is sure to know only what the body declares.
Shape AsPublished(const Value& item, const Shape& derived) {
  const DeclaredType* type = item.published();
  if (type == nullptr || !type->shape || std::ssize(*type->shape) != derived.rank()) return {};
  Dims dims = derived.dims();
  for (int axis = 0; axis < derived.rank(); ++axis) {
    if (dims[axis].constant() != (*type->shape)[axis].size) dims[axis] = Dim();
  }
  return dims;
}

}  // namespace

Region ProbeBody(RuleContext& context, const IterationPlan& plan,
                 std::span<const Operand> arguments, Cond guard) {
  return SolveRegion(context, plan.body, arguments,
                     {.guard = guard, .scratch = true, .probing = true, .repeats_from = plan.mark});
}

Iteration::Iteration(RuleContext& context, IterationPlan plan)
    : context_(context), plan_(std::move(plan)) {
  for (const Operand& initial : plan_.state) invariant_.push_back(initial.fact);
  steps_.resize(invariant_.size());
  for (int round = 0; !plan_.state.empty() && !plan_.state_keeps_shape; ++round) {
    if (round == kMaxWidenings || OverBudget(context_)) {
      std::ranges::fill(invariant_, context_.Intern({.form = Form::Unknown()}));
      std::ranges::fill(steps_, Dim());
      region_ = {};
      break;
    }
    region_ = SolveBody(/*scratch=*/true);
    if (!Widen(region_)) break;
  }
}

const Fact* Iteration::Preview(int result) {
  if (region_.results.empty() && !OverBudget(context_)) region_ = SolveBody(/*scratch=*/true);
  return region_.results.empty() ? nullptr : region_.results[result].fact;
}

Region& Iteration::Finish() {
  region_ = SolveBody(/*scratch=*/false);
  for (std::size_t i = 0; i < plan_.state.size(); ++i) {
    const TypeVar initial = plan_.state[i].type;
    const TypeVar next = region_.results[plan_.first_state_result + i].type;
    if (EquateTypes(context_, initial, next)) continue;
    throw Failure{.check = &checks::kTypeMismatch,
                  .message = fmt::format("carried value {} starts as {}, and the body gives {}", i,
                                         context_.lattice().Describe(context_.Types(initial)),
                                         context_.lattice().Describe(context_.Types(next))),
                  .help = "give the first value and the body's result one type",
                  .sides = {{ValueId(), initial}, {ValueId(), next}}};
  }
  return region_;
}

Region Iteration::SolveBody(bool scratch) {
  std::vector<Operand> arguments = plan_.before;
  arguments_.clear();
  for (std::size_t i = 0; i < plan_.state.size(); ++i) {
    Fact fact = *invariant_[i];
    if (const Dim value = CountedValue(i, plan_.counter); value.known()) {
      fact.contents = {.elements = {value}};
    }
    arguments_.push_back(WithVaryingSizes(context_, std::move(fact)));
    arguments.push_back({plan_.state[i].type, arguments_.back()});
  }
  arguments.insert(arguments.end(), plan_.after.begin(), plan_.after.end());
  return SolveRegion(context_, plan_.body, arguments,
                     {.guard = plan_.guard, .scratch = scratch, .repeats_from = plan_.mark});
}

bool Iteration::Widen(const Region& region) {
  bool changed = false;
  for (std::size_t i = 0; i < invariant_.size(); ++i) {
    const Fact* next = region.results[plan_.first_state_result + i].fact;
    // A failing node leaves its results unknown. Widening to that would hide the failure.
    if (region.scope.failed_quietly && !next->shape.ranked()) continue;
    const Fact* widened =
        JoinFacts(context_, invariant_[i], ForgetFrom(context_, next, plan_.mark));
    changed |= widened != std::exchange(invariant_[i], widened);
    changed |= FollowStep(i, *next);
  }
  return changed;
}

// Takes the step from the first round in which the value moves, and keeps it for as long as each
// later round shows that one iteration more adds one step more. Tells whether it changed.
bool Iteration::FollowStep(std::size_t index, const Fact& next) {
  std::optional<Dim>& step = steps_[index];
  if (!plan_.counter.known() || step == Dim()) return false;
  const Fact& initial = *plan_.state[index].fact;
  const Dim value = next.shape == initial.shape ? IntegerOf(context_, next) : Dim();
  if (!step) {
    const Dim added = value - IntegerOf(context_, initial);
    if (added == 0) return false;
    step = DependsOn(added, plan_.mark) ? Dim() : added;
    return step->known();
  }
  const auto steps_on = [&] { return Eq(value, CountedValue(index, plan_.counter + 1)); };
  if (HoldsUnder(context_, plan_.guard, steps_on)) return false;
  step = Dim();
  return true;
}

Dim Iteration::CountedValue(std::size_t index, Dim iterations) const {
  const Dim step = steps_[index].value_or(Dim());
  return step.known() ? IntegerOf(context_, *plan_.state[index].fact) + (step * iterations) : Dim();
}

Dim Iteration::FinalSize(Dim initial, Dim during, Dim next, Dim trips) const {
  if (initial.known() && initial == during) return initial;
  if (next.known() && !DependsOn(next, plan_.mark)) {
    if (const Dim last = Select(Ge(trips, 1), next, initial); last.known()) return last;
  }
  const Dim growth = next - during;
  if (growth.known() && !DependsOn(growth, plan_.mark)) return initial + (trips * growth);
  return context_.DataDependent("loop_size", 0, {});
}

Fact Iteration::FinalState(int index, Dim trips) const {
  const Fact& initial = *plan_.state[index].fact;
  if (trips == 0) return initial;
  const Fact& during = *arguments_[index];
  const Fact* next = region_.results[plan_.first_state_result + index].fact;
  const bool runs = Prove(Ge(trips, 1)) == Truth::kYes;
  Fact last = runs ? *ForgetFrom(context_, next, plan_.mark) : *invariant_[index];
  if (const Dim value = CountedValue(index, trips); value.known())
    last.contents = {.elements = {value}};
  if (last.form.outermost() == Container::kSequence && !last.length.known()) {
    last.length = FinalSize(initial.length, during.length, next->length, trips);
  }
  for (int axis = 0; last.form.plain() && axis < last.shape.rank(); ++axis) {
    if (last.shape[axis].known()) continue;
    last.shape = last.shape.With(
        axis, FinalSize(initial.shape[axis], during.shape[axis], next->shape[axis], trips));
  }
  return last;
}

Shape Iteration::StackedShape(int result, Dim trips) const {
  const Fact& fact = *ForgetFrom(context_, region_.results[result].fact, plan_.mark);
  if (Prove(Ge(trips, 1)) == Truth::kYes) return fact.shape;
  const ValueId item = context_.model().graphs[plan_.body].outputs[result];
  // ONNX Runtime runs no Scan over nothing, so there the spec decides.
  const bool is_scan = plan_.state_keeps_shape;
  if (!is_scan) NoteEmptyStack(context_, item);
  if (trips == 0) return {};
  if (!fact.shape.ranked() || fact.shape.rank() == 0) return fact.shape;
  const Shape sure = is_scan || fact.stored || !item
                         ? fact.shape
                         : AsPublished(context_.model().values[item], fact.shape);
  if (sure.Static() || context_.Assume(Ge(trips, 1))) return fact.shape;
  if (!sure.ranked()) {
    context_.GiveUp("after no iteration, runtimes disagree on the rank of a stacked result");
    return {};
  }
  Dims dims = fact.shape.dims();
  for (int axis = 0; axis < sure.rank(); ++axis) {
    if (!sure[axis].constant()) dims[axis] = context_.DataDependent("stacked_size", 0, dims[axis]);
  }
  return dims;
}

}  // namespace bbc::core
