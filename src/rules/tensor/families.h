#pragma once

#include "solve/registry.h"

// The parts of AddTensorRules, one a file.
namespace bbc::core::tensor_rules {

void AddCastRules(RuleRegistry& registry);
void AddElementwiseRules(RuleRegistry& registry);
void AddGeneratorRules(RuleRegistry& registry);
void AddIndexingRules(RuleRegistry& registry);
void AddIndexTupleRules(RuleRegistry& registry);
void AddLayoutRules(RuleRegistry& registry);
void AddPaddingRules(RuleRegistry& registry);
void AddPartitionRules(RuleRegistry& registry);
void AddReductionRules(RuleRegistry& registry);
void AddReshapeRules(RuleRegistry& registry);
void AddResizeRules(RuleRegistry& registry);
void AddSelectionRules(RuleRegistry& registry);
void AddSliceRules(RuleRegistry& registry);

}  // namespace bbc::core::tensor_rules
