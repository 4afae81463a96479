#pragma once

#include <string>

#include "compilation/compilation.h"
#include "ir/stamps.h"

namespace bbc::core {

// What the slots add to an artifact. Empty for an ordinary model without slots.
struct StampPlan {
  Stamps stamps;  // The metadata is the passport or why it is missing, then the binding table.
  // For the summary: why there is no passport. Empty if there is one, or none is expected.
  std::string note;
};

// For a compilation that ended without errors.
StampPlan PlanStamps(const Compilation& compilation);

}  // namespace bbc::core
