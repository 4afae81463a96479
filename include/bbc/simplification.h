#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bbc {

struct OpCount {
  std::string op;
  std::size_t before = 0;
  std::size_t after = 0;
};

// What simplifying did to a model. Nodes are counted as written, in subgraphs and functions too.
struct Simplification {
  std::size_t nodes_before = 0;
  std::size_t nodes_after = 0;
  // Of the nodes and the weights, external ones included, without the declared types.
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
  std::vector<OpCount> ops;  // Those whose count changed, the greatest change first.
};

}  // namespace bbc
