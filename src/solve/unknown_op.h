#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Warns, checks the node's subgraphs, and gives its outputs their declared types.
void SolveUnknownOp(RuleContext& context);

}  // namespace bbc::core
