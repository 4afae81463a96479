#pragma once

#include <optional>

#include "rewrite/site.h"

namespace bbc::core::rewrite {

// Numbers that make a Reshape without `allowzero` turn `from` into `to` at every size.
std::optional<Ints> ConstantTarget(const Shape& from, const Shape& to);

// The site's Reshape of `data`, without `allowzero`.
NewNode ReshapeOf(const Site& site, ValueId data, ValueId target);

// The order of a Transpose's axes, if its operand has a rank.
std::optional<Ints> PermutationOf(const Site& transpose);

// What a Slice takes from each axis that it names, if all of that is constant.
struct Slices {
  Ints starts;
  Ints ends;
  Ints axes;  // From the front.
  Ints steps;
};
std::optional<Slices> SlicesOf(const Site& slice);

// A Pad's amounts: before each axis, then after each.
std::optional<Ints> PadsOf(const Site& pad);

}  // namespace bbc::core::rewrite
