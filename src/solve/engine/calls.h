#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solve/engine/frame.h"
#include "solve/rule.h"

namespace bbc::core {

// Solves each function once for each distinct signature.
class Calls {
 public:
  // The rule of a call.
  void Solve(RuleContext& context);
  // Solves the function once, quietly, with nothing known of its operands.
  void SolveForAnyCall(Solver& solver, BodyId function, bool dead);

 private:
  // An operand's leaf if it is settled, else its class: calls in one class share their types.
  using Argument = std::tuple<TypeId, TypeVar, const Fact*, bool /*poisoned*/>;
  using Binding = std::pair<std::string_view, std::string_view>;
  using Signature =
      std::tuple<BodyId, std::uint32_t /*scope*/, std::vector<Argument>, std::vector<Binding>>;
  struct Instance {
    Frame* frame = nullptr;
    std::size_t first_symbol = 0;  // Of those that were made while solving it.
    std::size_t end_symbol = 0;
  };

  static Signature SignatureOf(RuleContext& context);
  static Instance Instantiate(RuleContext& context, const Signature& signature);
  static void Return(RuleContext& context, const Instance& instance);

  absl::flat_hash_map<Signature, Instance> instances_;
  std::set<BodyId> solved_for_any_call_;
};

}  // namespace bbc::core
