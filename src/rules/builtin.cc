#include "rules/builtin.h"

namespace bbc::core {

void AddBuiltinRules(RuleRegistry& registry) {
  AddTensorRules(registry);
  AddNetworkRules(registry);
  AddContribRules(registry);
  AddFlowRules(registry);
  registry.WrittenFor("", 29);
  registry.WrittenFor("ai.onnx.ml", 5);
  registry.WrittenFor("ai.onnx.preview", 1);
  registry.WrittenFor("ai.onnx.preview.training", 1);
  registry.WrittenFor("", Release{32});
  registry.WrittenFor("com.microsoft", Release{32});
}

}  // namespace bbc::core
