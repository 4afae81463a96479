#pragma once

#include <span>
#include <string>

#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

struct SolvedModel {
  const Model& model;
  const Solution& solution;  // Made with no assumptions.
};

// How an output of `after` provably differs from that of `before`; empty if none does. `promised`
// is what the rewrites were told of the sizes.
std::string FindChangedOutput(const Lattice& lattice, SolvedModel before, SolvedModel after,
                              std::span<const Cond> promised);

}  // namespace bbc::core
