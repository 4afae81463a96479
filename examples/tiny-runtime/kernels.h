#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bbc/planning.h"

namespace tiny {

using Ints = std::vector<std::int64_t>;

struct Tensor {
  Ints shape;
  std::span<float> data;  // In the arena, or a weight.
  Ints sizes;             // In place of `data`: the contents of a size tensor.
};

// bbc has checked the operands and shaped the result, so a kernel only computes. Throws
// std::runtime_error for a node that it has no kernel for.
void Compute(const bbc::GraphNode& node, std::span<const Tensor> inputs, const Tensor& result);

}  // namespace tiny
