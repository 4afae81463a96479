#pragma once

#include <string_view>

#include "solve/registry.h"

namespace bbc::core {

void AddBranchRules(RuleRegistry& registry);
void AddLoopRules(RuleRegistry& registry);
void AddSequenceRules(RuleRegistry& registry);
void AddOptionalRules(RuleRegistry& registry);

// The truth of a bool tensor with one element; unknown if data decides it.
Cond TruthOf(const RuleContext& context, const Fact& fact);

// Requires a subgraph to have this many inputs and outputs.
void RequireRegionArity(const RuleContext& context, GraphId graph, int inputs, int outputs);

}  // namespace bbc::core
