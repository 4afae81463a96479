#pragma once

#include <span>
#include <string>
#include <vector>

#include "solve/rule.h"

// Notes that follow a failing node's operands back to an input, a weight or a binding.
namespace bbc::core {

std::vector<std::string> TraceTypes(const RuleContext& context,
                                    std::span<const Failure::Side> sides);
std::vector<std::string> TraceShapes(const RuleContext& context);

}  // namespace bbc::core
