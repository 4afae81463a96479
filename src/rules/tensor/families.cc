#include "rules/tensor/families.h"

#include "rules/builtin.h"

namespace bbc::core {

void AddTensorRules(RuleRegistry& registry) {
  tensor_rules::AddCastRules(registry);
  tensor_rules::AddElementwiseRules(registry);
  tensor_rules::AddGeneratorRules(registry);
  tensor_rules::AddIndexingRules(registry);
  tensor_rules::AddIndexTupleRules(registry);
  tensor_rules::AddLayoutRules(registry);
  tensor_rules::AddPaddingRules(registry);
  tensor_rules::AddPartitionRules(registry);
  tensor_rules::AddReductionRules(registry);
  tensor_rules::AddReshapeRules(registry);
  tensor_rules::AddResizeRules(registry);
  tensor_rules::AddSelectionRules(registry);
  tensor_rules::AddSliceRules(registry);
}

}  // namespace bbc::core
