#include "kernels.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>

namespace tiny {
namespace {

using Inputs = std::span<const Tensor>;
using Node = bbc::GraphNode;

void Require(bool holds, const Node& node) {
  if (!holds) throw std::runtime_error("no kernel for this " + node.op);
}

// How far a step along each of `rank` axes moves. An axis that is missing or of size 1 broadcasts.
Ints Strides(const Ints& shape, std::size_t rank) {
  Ints strides(rank);
  std::int64_t stride = 1;
  for (std::size_t back = 1; back <= shape.size(); ++back) {
    const std::int64_t size = shape[shape.size() - back];
    strides[rank - back] = size == 1 ? 0 : stride;
    stride *= size;
  }
  return strides;
}

// Where element number `index` of a result with this shape finds its operand.
std::int64_t Position(std::int64_t index, const Ints& shape, const Ints& strides) {
  std::int64_t position = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    position += index % shape[axis] * strides[axis];
  }
  return position;
}

template <typename Operation>
void Pairwise(const Node& /*node*/, Inputs in, const Tensor& out) {
  const Ints left = Strides(in[0].shape, out.shape.size());
  const Ints right = Strides(in[1].shape, out.shape.size());
  for (std::int64_t i = 0; i < std::ssize(out.data); ++i) {
    out.data[i] = Operation()(in[0].data[Position(i, out.shape, left)],
                              in[1].data[Position(i, out.shape, right)]);
  }
}

void Relu(const Node& /*node*/, Inputs in, const Tensor& out) {
  std::ranges::transform(in[0].data, out.data.begin(), [](float x) { return std::max(x, 0.F); });
}

void MatMul(const Node& node, Inputs in, const Tensor& out) {
  Require(in[0].shape.size() >= 2 && in[1].shape.size() >= 2, node);
  const std::size_t rank = out.shape.size();
  Ints left = Strides(in[0].shape, rank);
  Ints right = Strides(in[1].shape, rank);
  left[rank - 1] = right[rank - 2] = 0;
  for (std::int64_t i = 0; i < std::ssize(out.data); ++i) {
    const std::int64_t row = Position(i, out.shape, left);
    const std::int64_t column = Position(i, out.shape, right);
    out.data[i] = 0;
    for (std::int64_t k = 0; k < in[0].shape.back(); ++k) {
      out.data[i] += in[0].data[row + k] * in[1].data[column + (k * out.shape.back())];
    }
  }
}

// Along the last axis.
void Softmax(const Node& node, Inputs in, const Tensor& out) {
  Require(!node.attributes.contains("axis") || node.attributes.at("axis").ints[0] == -1, node);
  const std::int64_t width = out.shape.back();
  for (std::int64_t start = 0; start < std::ssize(out.data); start += width) {
    const std::span<const float> scores = in[0].data.subspan(start, width);
    const std::span<float> shares = out.data.subspan(start, width);
    const float top = std::ranges::max(scores);
    std::ranges::transform(scores, shares.begin(), [&](float x) { return std::exp(x - top); });
    const float sum = std::accumulate(shares.begin(), shares.end(), 0.F);
    for (float& share : shares) share /= sum;
  }
}

void Transpose(const Node& node, Inputs in, const Tensor& out) {
  Require(node.attributes.contains("perm"), node);
  const Ints own = Strides(in[0].shape, out.shape.size());
  Ints strides;
  for (const std::int64_t axis : node.attributes.at("perm").ints) strides.push_back(own.at(axis));
  for (std::int64_t i = 0; i < std::ssize(out.data); ++i) {
    out.data[i] = in[0].data[Position(i, out.shape, strides)];
  }
}

// Of the first axis, in steps of 1.
void Slice(const Node& node, Inputs in, const Tensor& out) {
  Require(in.size() == 3 && in[1].sizes.size() == 1 && in[1].sizes[0] >= 0, node);
  if (out.data.empty()) return;
  const std::int64_t row = std::ssize(out.data) / out.shape[0];
  std::ranges::copy(in[0].data.subspan(in[1].sizes[0] * row, out.data.size()), out.data.begin());
}

}  // namespace

void Compute(const Node& node, Inputs inputs, const Tensor& result) {
  static const std::map<std::string, void (*)(const Node&, Inputs, const Tensor&)> kernels = {
      {"Add", Pairwise<std::plus<>>},
      {"Mul", Pairwise<std::multiplies<>>},
      {"Relu", Relu},
      {"MatMul", MatMul},
      {"Softmax", Softmax},
      {"Transpose", Transpose},
      {"Slice", Slice}};
  constexpr int kOldestOpset = 13;
  Require(node.domain.empty() && node.opset >= kOldestOpset && kernels.contains(node.op), node);
  kernels.at(node.op)(node, inputs, result);
}

}  // namespace tiny
