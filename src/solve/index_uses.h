#pragma once

#include <map>
#include <vector>

#include "dims/dim.h"
#include "ir/model.h"

namespace bbc::core {

// A node fails unless each element of this operand lies within these inclusive bounds.
struct IndexUse {
  int input = 0;
  Dim min;
  Dim max;
};

// Those of the main graph, or of a function as it is called in one way, where data gives the
// indices.
struct IndexUses {
  std::map<NodeId, std::vector<IndexUse>> at;
  std::map<NodeId, const IndexUses*> calls;
};

}  // namespace bbc::core
