#include "rules/builtin.h"

namespace bbc::core {

void AddBuiltinRules(RuleRegistry& registry) {
  AddTensorRules(registry);
  AddNetworkRules(registry);
  AddContribRules(registry);
  AddFlowRules(registry);
  // ONNX Runtime had these in the default domain before ONNX standardised them.
  for (const char* name : {"LayerNormalization", "MeanVarianceNormalization", "ThresholdedRelu"}) {
    registry.AllowBeforeItsOpset("", name);
  }
}

}  // namespace bbc::core
