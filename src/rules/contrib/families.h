#pragma once

#include <initializer_list>
#include <string_view>

#include "solve/registry.h"

// The rules of ONNX Runtime's own ops, whose spec is what its newest release does. Arity,
// attributes and element types come from its schemas. What any of its providers takes is no error.
namespace bbc::core {

// A signature gives the shapes that it can; `rest` then checks and sets the others.
Rule ContribRule(std::string_view signature, Rule rest = nullptr);

// Add a rule for ops of com.microsoft.
void AddMicrosoftOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     const Rule& rule);
void AddMicrosoftOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     std::string_view signature, Rule rest = nullptr);

// The parts of AddContribRules, one a file.
void AddCarriedStateRules(RuleRegistry& registry);
void AddExpertRules(RuleRegistry& registry);
void AddExtensionRules(RuleRegistry& registry);
void AddFusedAttentionRules(RuleRegistry& registry);
void AddFusedLayerRules(RuleRegistry& registry);
void AddFusedProductRules(RuleRegistry& registry);
void AddFusedWindowRules(RuleRegistry& registry);
void AddGenerationRules(RuleRegistry& registry);
void AddGroupedAttentionRules(RuleRegistry& registry);
void AddPackedWeightRules(RuleRegistry& registry);
void AddPositionRules(RuleRegistry& registry);
void AddQLinearRules(RuleRegistry& registry);
void AddRuntimeUtilityRules(RuleRegistry& registry);
void AddStreamRules(RuleRegistry& registry);

}  // namespace bbc::core
