#pragma once

#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "solve/rule.h"

// Checks on sizes and shapes, wherever they come from.
namespace bbc::core {

inline bool Proven(Cond condition) { return Prove(condition) == Truth::kYes; }
// Whether a tensor of this shape has no elements.
Cond IsEmpty(const Shape& shape);

// Requires two sizes to be equal, and gives the better known one. `what` reads as "the inner dims".
Dim RequireEqual(RuleContext& context, Dim a, Dim b, std::string_view what);
void RequireAtLeast(RuleContext& context, Dim value, Dim least, std::string_view what);
// Requires that `size` splits evenly into `parts`, and gives the size of one. `what` reads as
// "the input channels" and `unit` as "groups".
Dim SplitEvenly(RuleContext& context, Dim size, Dim parts, std::string_view what,
                std::string_view unit);
// For a check that runtimes skip on an empty batch. It assumes a batch that is not empty, where it
// can, so that the requirement stays plain.
void RequireUnlessEmpty(RuleContext& context, Dim batch, Cond condition,
                        absl::FunctionRef<Failure()> explain);

// Requires equal ranks and sizes, and gives the better known shape.
Shape RequireSameShape(RuleContext& context, const Shape& a, const Shape& b, std::string_view what);
// The size on `axis` that the tensors share, which are joined along another axis. `noun` names one.
Dim SharedSizeOfJoined(RuleContext& context, std::span<const Shape* const> shapes, int axis,
                       std::string_view noun);

// Requires that they broadcast together, and gives the result.
Dim BroadcastDims(RuleContext& context, Dim a, Dim b);
Shape BroadcastShapes(RuleContext& context, const Shape& a, const Shape& b);
// Requires that `from` stretches to `to` without changing it.
void RequireBroadcastsTo(RuleContext& context, const Shape& from, const Shape& to);

}  // namespace bbc::core
