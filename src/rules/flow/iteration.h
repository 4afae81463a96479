#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "solve/engine/regions.h"

// What Loop and Scan share: a body that runs again and again on state that it hands to itself.
namespace bbc::core {

struct IterationPlan {
  GraphId body;
  Cond guard;        // When the body runs at least once.
  std::size_t mark;  // Symbols from here on differ from one iteration to the next.
  // The body's arguments are `before`, the state, then `after`.
  std::vector<Operand> before;
  std::vector<Operand> state;
  std::vector<Operand> after;
  int first_state_result = 0;
  Dim counter;                     // The iterations so far, if the body is told.
  bool state_keeps_shape = false;  // As in a Scan, whose rule then requires it.
};

// The body, solved for one iteration with these very arguments. What holds of any iteration may
// hide that this one fails. It must come before the Iteration, whose facts are the ones to keep.
Region ProbeBody(RuleContext& context, const IterationPlan& plan,
                 std::span<const Operand> arguments, Cond guard);

// The body, solved for any iteration.
class Iteration {
 public:
  // Widens the state until the body keeps it. Nothing of that is reported or kept.
  Iteration(RuleContext& context, IterationPlan plan);

  Dim counter() const { return plan_.counter; }
  // What a result of the body is in any iteration, before Finish. Null if the budget ran out.
  const Fact* Preview(int result);
  // Solves the body for good. All that follows needs it.
  Region& Finish();

  Region& region() { return region_; }
  // A carried value after `trips` iterations, which may be none.
  Fact FinalState(int index, Dim trips) const;
  // The shape of one iteration's result, for stacking `trips` of them.
  Shape StackedShape(int result, Dim trips) const;

 private:
  Region SolveBody(bool scratch);
  bool Widen(const Region& region);
  bool FollowStep(std::size_t index, const Fact& next);
  Dim CountedValue(std::size_t index, Dim iterations) const;
  Dim FinalSize(Dim initial, Dim during, Dim next, Dim trips) const;

  RuleContext& context_;
  IterationPlan plan_;
  std::vector<const Fact*> invariant_;  // Holds before every iteration, and after the last.
  std::vector<const Fact*> arguments_;  // The same, with a symbol for each size that changes.
  // For a carried integer, what each iteration adds; unknown if that varies. Nothing until it is
  // seen.
  std::vector<std::optional<Dim>> steps_;
  Region region_;
};

}  // namespace bbc::core
