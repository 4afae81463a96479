#pragma once

#include <cstddef>
#include <cstdint>

#include "dims/effort.h"

namespace bbc::core {

// Calls, loops and proofs can each take exponential time. Past these limits, which grow with the
// model and which docs/limits.md states, they settle for less.
class Budget {
 public:
  // What the prover is granted to restate the conditions, and again for the checks that follow.
  static constexpr std::int64_t kStepsPerStage = 5'000'000;

  Budget(std::size_t nodes, Effort& effort)
      : effort_(effort),
        nodes_left_(kBaseNodes + (kRunsPerNode * static_cast<std::int64_t>(nodes))),
        scratch_left_(kBaseScratchNodes + (kRunsPerNode * static_cast<std::int64_t>(nodes))),
        grants_left_(kGrantsPerNode * static_cast<std::int64_t>(nodes)) {
    effort.Limit(kBaseSteps + (kStepsPerNode * static_cast<std::int64_t>(nodes)));
  }

  // Each node that is solved for good earns the prover more steps, so that one hard part of a model
  // does not starve the rest. False if the prover had none left.
  bool CountNode(bool scratch) {
    const bool could_prove = !effort_.spent();
    --nodes_left_;
    if (scratch) {
      --scratch_left_;
    } else if (grants_left_-- > 0) {
      effort_.Grant(kStepsPerGrant);
    }
    return could_prove;
  }

  bool allows_call() const { return nodes_left_ > 0; }
  // Solving a loop's body once more, to learn about its state.
  bool allows_round() const {
    return allows_call() && scratch_left_ > 0 && effort_.left() > kStepsPerGrant;
  }

 private:
  static constexpr std::int64_t kBaseSteps = 400'000;
  static constexpr std::int64_t kStepsPerNode = 50'000;
  static constexpr std::int64_t kBaseNodes = 500'000;
  static constexpr std::int64_t kBaseScratchNodes = 50'000;
  static constexpr std::int64_t kRunsPerNode = 32;
  static constexpr std::int64_t kGrantsPerNode = 4;
  static constexpr std::int64_t kStepsPerGrant = 5'000;

  Effort& effort_;
  std::int64_t nodes_left_;
  std::int64_t scratch_left_;
  std::int64_t grants_left_;
};

}  // namespace bbc::core
