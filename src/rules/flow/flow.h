#pragma once

#include <cstdint>
#include <string_view>

#include "solve/registry.h"

namespace bbc::core {

void AddBranchRules(RuleRegistry& registry);
void AddLoopRules(RuleRegistry& registry);
void AddScanRules(RuleRegistry& registry);
void AddSequenceRules(RuleRegistry& registry);
void AddOptionalRules(RuleRegistry& registry);

// The truth of a bool tensor with one element; unknown if data decides it.
Cond TruthOf(const RuleContext& context, const Fact& fact);

// The value of an integer tensor with one element; else unknown.
Dim IntegerOf(const RuleContext& context, const Fact& fact);

// Whether a sequence's `parts` are its items, one by one.
inline bool ItemsListed(const Fact& sequence) {
  return sequence.length == std::ssize(sequence.parts);
}

// For a condition or a trip count. `what` reads as "the condition".
void RequireOneElement(RuleContext& context, int input, std::string_view what,
                       std::string_view help);
// For a result of the body that is stacked or collected.
void RequireTensorResult(const Fact& result, int index);
// The shape of `size` tensors, stacked along `axis`. `what` names the axis.
Shape WithAxis(const Shape& shape, std::int64_t axis, Dim size, std::string_view what);

// Requires a subgraph to have this many inputs and outputs.
void RequireRegionArity(const RuleContext& context, GraphId graph, int inputs, int outputs);

}  // namespace bbc::core
