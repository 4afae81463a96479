#pragma once

#include "solve/registry.h"

namespace bbc::core {

// All of our own rules.
void AddBuiltinRules(RuleRegistry& registry);

// Its parts, one a folder.
void AddTensorRules(RuleRegistry& registry);
void AddNetworkRules(RuleRegistry& registry);
void AddContribRules(RuleRegistry& registry);
void AddFlowRules(RuleRegistry& registry);

}  // namespace bbc::core
