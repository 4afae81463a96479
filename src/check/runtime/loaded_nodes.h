#pragma once

#include <span>
#include <vector>

#include "check/runtime/optimiser.h"
#include "compilation/compilation.h"
#include "ops/kernels.h"

namespace bbc::core {

struct LoadedNode {
  NodeId id;
  bool conditional = false;       // In a subgraph, so some runs may not reach it.
  bool in_folded_branch = false;  // In a branch that a constant condition may rule out.
};

// Nodes of one op and one list of types, which so have one kernel.
struct NodeGroup {
  OpId op;
  int opset = 0;  // The model's, in a function too, since that is inlined. 0 in a recording.
  NodeTypes types;
  std::vector<LoadedNode> nodes;
};

// The nodes for which a runtime needs kernels, whatever its release: `roots`, their subgraphs, and
// the functions that they call, once for each list of types. Those with an error are left out.
std::vector<NodeGroup> GroupLoadedNodes(const Compilation& compilation, const Optimiser& optimiser,
                                        std::span<const NodeId> roots);

}  // namespace bbc::core
