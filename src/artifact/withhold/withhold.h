#pragma once

#include <vector>

#include "base/id.h"
#include "compilation/compilation.h"

namespace bbc::core {

// The values whose derived shapes a runtime must not see, since it would then refuse the model or
// compute otherwise.
IdVector<ValueId, bool> ValuesToWithhold(const Compilation& compilation);

// The values from which that need arises.
struct Hazards {
  std::vector<ValueId> exposed;  // Safe only while a runtime knows little of what they come from.
  std::vector<ValueId> misinferred;
  std::vector<ValueId> in_place;
  std::vector<ValueId> fused;
};
Hazards HazardsOf(const Compilation& compilation);

// The values that decide what a runtime knows of the hazards, or that follow from its false belief.
std::vector<ValueId> ValuesAround(const Compilation& compilation, const Hazards& hazards);

}  // namespace bbc::core
