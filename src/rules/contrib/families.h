#pragma once

#include <initializer_list>
#include <string_view>

#include "solve/registry.h"

namespace bbc::core {

// The rule of an op of ONNX Runtime's, which has no schema. The signature gives its arity, its
// element types and the shapes that it can; `shapes` then checks and sets the rest.
// Its type variables: T and U are floats, H and J floats of at most 32 bits, Q, R and S integers of
// 8 bits, I an index of 32 or 64 bits, and A and B any tensor.
Rule ContribRule(std::string_view signature, Rule shapes = nullptr);

// Adds such a rule for ops of com.microsoft.
void AddMicrosoftOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     std::string_view signature, Rule shapes = nullptr);

// The parts of AddContribRules, one a file.
void AddFusedAttentionRules(RuleRegistry& registry);
void AddFusedLayerRules(RuleRegistry& registry);
void AddFusedProductRules(RuleRegistry& registry);
void AddFusedWindowRules(RuleRegistry& registry);
void AddGenerationRules(RuleRegistry& registry);
void AddPositionRules(RuleRegistry& registry);
void AddQLinearRules(RuleRegistry& registry);
void AddRuntimeUtilityRules(RuleRegistry& registry);

}  // namespace bbc::core
