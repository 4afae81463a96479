#pragma once

#include <cstdint>
#include <optional>

#include "rules/tensor/known.h"
#include "solve/rule.h"

// What Gather, Scatter and their variants share. Input 0 is the data, and input 1 the indices.
namespace bbc::core::tensor_rules {

// Requires that an axis has room for the indices, which are used unless `users` is an empty shape.
void RequireIndicesWithin(RuleContext& context, const Extremes& indices, const Shape& users,
                          int axis);

// Where an index leads on an axis of `size` elements, if it is a valid constant.
std::optional<std::int64_t> ResolveIndex(const Element& index, std::int64_t size);

// The data's elements at these row-major positions.
Contents GatheredAt(const RuleContext& context, const std::optional<Ints>& positions);
// The data, with the elements of input 2 written to these row-major positions.
Contents ScatteredAt(const RuleContext& context, const std::optional<Ints>& positions);

}  // namespace bbc::core::tensor_rules
