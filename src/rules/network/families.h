#pragma once

#include "solve/registry.h"

// The parts of AddNetworkRules, one a file.
namespace bbc::core {

void AddAttentionRules(RuleRegistry& registry);
void AddContractionRules(RuleRegistry& registry);
void AddConvolutionRules(RuleRegistry& registry);
void AddEinsumRule(RuleRegistry& registry);
void AddFeatureRules(RuleRegistry& registry);
void AddNormalizationRules(RuleRegistry& registry);
void AddPackingRules(RuleRegistry& registry);
void AddPoolingRules(RuleRegistry& registry);
void AddPredictorRules(RuleRegistry& registry);
void AddQuantizationRules(RuleRegistry& registry);
void AddRecurrentRules(RuleRegistry& registry);
void AddSamplingRules(RuleRegistry& registry);
void AddSignalRules(RuleRegistry& registry);
void AddTextRules(RuleRegistry& registry);
void AddTrainingRules(RuleRegistry& registry);

}  // namespace bbc::core
