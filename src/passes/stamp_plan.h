#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "passes/compilation.h"

namespace bbc::core {

// What the slots add to an artifact. Empty for an ordinary model without slots.
struct StampPlan {
  // Model metadata: the passport or why it is missing, then the binding table.
  std::vector<std::pair<std::string, std::string>> metadata;
  // The model's own entries whose keys start with one of these are stale.
  std::vector<std::string> replaced_prefixes;
  // Backend constants whose data is converted to the storage type.
  std::map<NodeId, ElementType> converted_constants;
  // In an ordinary graph, the values that get their type's denotation.
  std::vector<ValueId> denoted;
  // For the summary: why there is no passport. Empty if there is one, or none is expected.
  std::string note;
};

// For a compilation that ended without errors.
StampPlan PlanStamps(const Compilation& compilation);

}  // namespace bbc::core
