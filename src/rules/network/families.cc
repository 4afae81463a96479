#include "rules/network/families.h"

#include "rules/builtin.h"

namespace bbc::core {

void AddNetworkRules(RuleRegistry& registry) {
  AddAttentionRules(registry);
  AddContractionRules(registry);
  AddConvolutionRules(registry);
  AddEinsumRule(registry);
  AddFeatureRules(registry);
  AddNormalizationRules(registry);
  AddPackingRules(registry);
  AddPoolingRules(registry);
  AddPredictorRules(registry);
  AddQuantizationRules(registry);
  AddRecurrentRules(registry);
  AddSamplingRules(registry);
  AddSignalRules(registry);
  AddTextRules(registry);
  AddTrainingRules(registry);
}

}  // namespace bbc::core
