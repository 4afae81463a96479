#include "rules/contrib/families.h"

#include <initializer_list>
#include <string_view>
#include <utility>

#include "rules/builtin.h"
#include "rules/signature/signature_rule.h"

namespace bbc::core {

Rule ContribRule(std::string_view signature, Rule rest) {
  Rule declared = SignatureRule({signature});
  if (!rest) return declared;
  return [declared = std::move(declared), rest = std::move(rest)](RuleContext& context) {
    declared(context);
    rest(context);
  };
}

void AddMicrosoftOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     const Rule& rule) {
  registry.Add("com.microsoft", names, rule);
}

void AddMicrosoftOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     std::string_view signature, Rule rest) {
  AddMicrosoftOps(registry, names, ContribRule(signature, std::move(rest)));
}

void AddContribRules(RuleRegistry& registry) {
  AddCarriedStateRules(registry);
  AddExpertRules(registry);
  AddExtensionRules(registry);
  AddFusedAttentionRules(registry);
  AddFusedLayerRules(registry);
  AddFusedProductRules(registry);
  AddFusedWindowRules(registry);
  AddGenerationRules(registry);
  AddGroupedAttentionRules(registry);
  AddPackedWeightRules(registry);
  AddPositionRules(registry);
  AddQLinearRules(registry);
  AddRuntimeUtilityRules(registry);
  AddStreamRules(registry);
}

}  // namespace bbc::core
