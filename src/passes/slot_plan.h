#pragma once

#include <vector>

#include "ir/model.h"

namespace bbc::core {

// How one binding of the spec is used.
struct BoundSlot {
  std::vector<NodeId> nodes;
};

// What slot refinement found.
struct SlotPlan {
  std::vector<BoundSlot> bound;  // As Spec::slots.
};

}  // namespace bbc::core
