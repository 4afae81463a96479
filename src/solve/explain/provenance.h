#pragma once

#include <span>
#include <string>
#include <vector>

#include "solve/engine/solver.h"
#include "solve/rule.h"

// Notes that follow a failing node's operands back to an input, a weight or a binding.
namespace bbc::core {

std::vector<std::string> TraceTypes(const Solver& solver, const Frame& start,
                                    std::span<const Failure::Side> sides);
// Follows the sizes that are at fault, and names the earlier nodes that limit them.
std::vector<std::string> TraceShapes(const RuleContext& context, std::span<const Dim> at_fault);

}  // namespace bbc::core
