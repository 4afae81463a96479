#pragma once

#include <span>
#include <vector>

#include "onnx/loader/loading.h"

namespace bbc::core {

// A subgraph of `owner` reads `value`, which a node beside `owner` makes.
struct Capture {
  NodeId owner;
  ValueId value;
};

// Puts producers first, moving nodes only where it must, and reports disorder and cycles. `nodes`
// are those of one graph in file order, and `captures` are sorted by owner.
std::vector<NodeId> SortNodes(Loading& loading, IdRange<NodeId> nodes,
                              std::span<const Capture> captures);

}  // namespace bbc::core
