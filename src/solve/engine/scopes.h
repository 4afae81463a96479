#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "bbc/diagnostic.h"
#include "diag/check.h"
#include "dims/env.h"
#include "solve/solution.h"

namespace bbc::core {

// A node's failure at the sizes it was given. Whether that is an error depends on when it runs.
struct HeldFailure {
  const Check* check = nullptr;
  std::string cause;
  Diagnostic diagnostic;
  NodeId node;
};

// What holds while some part of the model runs.
struct Scope {
  std::uint32_t id = 0;
  bool dead = false;     // It never runs, so sizes in it cannot be at fault.
  bool quiet = false;    // Nothing in it is reported.
  bool scratch = false;  // Nothing in it is kept.
  bool probing = false;  // Though quiet, it holds its own failures.
  bool failed_quietly = false;
  bool unfit = false;  // A node in it failed, whether or not that is reported.
  // In a trial: each condition given to Require that was not proven.
  std::vector<Cond>* undecided = nullptr;
  std::vector<SizeCondition> requirements;
  std::vector<SizeCondition> assumptions;
  std::vector<std::size_t> required_before;  // For each assumption, how many requirements.
  std::vector<HeldFailure> failures;
};

// The nested scopes that the solver is in, and what has been learned of sizes in them.
class Scopes {
 public:
  Scopes(DimEnv& env, FactTable& facts);

  Scope& current() { return stack_.back(); }
  const Scope& current() const { return stack_.back(); }
  // Whether the current node runs whenever the model does.
  bool unconditional() const { return stack_.size() == 1; }

  // The new scope inherits the flags of the current one, and is dead if `guard` is false.
  Scope& Enter(Cond guard);
  Scope Leave();

  // Both record the condition and learn it, or give false if it cannot hold.
  bool Require(Cond condition, NodeId node);
  bool Assume(Cond condition, NodeId node);
  // Records an assumption that was made in an inner scope, even if it cannot be learned here.
  void Inherit(Cond assumption, NodeId node);

  // Changes whenever what has been learned does.
  std::uint64_t epoch() const { return epoch_; }
  // The fact, simplified by what has been learned.
  const Fact* Current(const Fact* fact);

 private:
  struct Simplified {
    const Fact* fact = nullptr;
    std::uint64_t epoch = 0;
  };

  bool Record(Cond condition, NodeId node, std::vector<SizeCondition>& list);

  DimEnv& env_;
  FactTable& facts_;
  std::vector<Scope> stack_;
  std::uint32_t scope_count_ = 0;
  std::uint64_t epoch_ = 0;  // 0 while nothing has been learned.
  absl::flat_hash_map<const Fact*, Simplified> simplified_;
};

}  // namespace bbc::core
