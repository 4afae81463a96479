#pragma once

#include <cstddef>
#include <vector>

#include "dims/expr/node.h"

namespace bbc::core {

// The part of what has been learned that a proof may use: the nearest few facts.
struct Premises {
  std::vector<const Atom*> symbols;  // Those of the condition first.
  std::size_t own_symbols = 0;
  std::vector<const CondNode*> facts;
};

Premises PremisesOf(const CondNode& condition);

struct Outcomes {
  bool can_hold = false;
  bool can_fail = false;
};

// Tries a few sizes that satisfy the premises. Most conditions can go either way, and this shows
// it far sooner than a failed proof does.
Outcomes SampleOutcomes(const CondNode& condition, const Premises& premises);

}  // namespace bbc::core
