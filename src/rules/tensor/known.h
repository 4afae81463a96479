#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "solve/rule.h"

// Reading and moving the known elements of small tensors.
namespace bbc::core::tensor_rules {

// Elements that one node computes one by one: enough for the pads of the highest rank.
inline constexpr std::int64_t kMaxEvaluated = std::int64_t{2} * kMaxRank;

bool IsKnown(const Element& element);
// Unknown for an element of another kind.
Dim AsDim(const Element& element);
Cond AsCond(const Element& element);

// Whether KnownContents could say anything. It reads nothing, so ask it of all operands first.
bool MayBeKnown(const RuleContext& context, int input);
// The contents of an input, short of reading a weight that no size is likely to depend on.
const Contents& KnownContents(const RuleContext& context, int input);

// By row-major position; unknown if it is not known.
Element ElementAt(const Contents& contents, std::int64_t position);
// The value that all elements have; else unknown.
Element CommonElement(const Contents& contents);

struct Extremes {
  Dim least;
  Dim greatest;
};
Extremes ExtremesOf(const Contents& contents);

Contents Listed(std::vector<Element> elements);
Contents Uniform(const Element& element);
Contents Spanning(const Extremes& extremes);

// The number of elements, if it is a constant of at most kMaxEvaluated.
std::optional<std::int64_t> EvaluatedCount(const Shape& shape);

// Picks elements of a row-major tensor: each step along an axis moves by that axis's stride.
struct View {
  Ints sizes;
  Ints strides;
  std::int64_t offset = 0;

  // All of a tensor in order, if its shape is static and its elements can be listed.
  static std::optional<View> Of(const Shape& shape);
  // A tensor of shape `from` broadcast to `to`, if both are static and `to` is small.
  static std::optional<View> Stretching(const Shape& from, const Shape& to);

  // The source position of the view's element number `index`.
  std::int64_t PositionOf(std::int64_t index) const;
};

// Contents made of some elements of `source`. Without a view, nothing says which.
Contents Picked(const Contents& source, const std::optional<View>& view);
// The same, where each element of `source` is picked at least once unless none is.
Contents Rearranged(const Contents& source, const std::optional<View>& view);

void SetTensor(RuleContext& context, int output, Shape shape, Contents contents);
// Output 0 has the elements of input 0, in the same order.
void SetReshaped(RuleContext& context, Shape shape);

}  // namespace bbc::core::tensor_rules
