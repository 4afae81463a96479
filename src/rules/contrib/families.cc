#include "rules/contrib/families.h"

#include <utility>

#include "rules/builtin.h"
#include "rules/signature/signature_rule.h"

namespace bbc::core {

Rule ContribRule(std::string_view signature, Rule shapes) {
  static const TypeBounds kVariables = {
      {"T", {"f32", "f16", "bf16", "f64"}},
      {"U", {"f32", "f16", "bf16", "f64"}},
      {"H", {"f32", "f16", "bf16"}},
      {"J", {"f32", "f16", "bf16"}},
      {"Q", {"i8", "u8"}},
      {"R", {"i8", "u8"}},
      {"S", {"i8", "u8"}},
      {"I", {"i32", "i64"}},
      {"A", {"tensor"}},
      {"B", {"tensor"}},
  };
  Rule declared = SignatureRule({signature}, kVariables);
  if (!shapes) return declared;
  return [declared = std::move(declared), shapes = std::move(shapes)](RuleContext& context) {
    declared(context);
    shapes(context);
  };
}

void AddMicrosoftOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     std::string_view signature, Rule shapes) {
  registry.Add("com.microsoft", names, ContribRule(signature, std::move(shapes)));
}

void AddContribRules(RuleRegistry& registry) {
  AddFusedAttentionRules(registry);
  AddFusedLayerRules(registry);
  AddFusedProductRules(registry);
  AddFusedWindowRules(registry);
  AddGenerationRules(registry);
  AddPositionRules(registry);
  AddQLinearRules(registry);
  AddRuntimeUtilityRules(registry);
}

}  // namespace bbc::core
