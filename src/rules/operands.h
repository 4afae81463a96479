#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "solve/rule.h"

// Reading and checking operands: what rules of every family need. Checks pass on what is unknown.
namespace bbc::core {

// The axis in 0..rank-1; fails if there is none. `what` names it, such as "axis" or "perm".
int NormalizeAxis(std::int64_t axis, int rank, std::string_view what = "axis");

// The input's shape, with unknown dims if it has no known rank; fails if it has another rank.
Shape ShapeOfRank(const RuleContext& context, int input, int rank);
void RequireRankBetween(const RuleContext& context, int input, int min, int max = kMaxRank);

// Requires two sizes to be equal, and gives the better known one. `what` reads as "the inner dims".
Dim RequireEqual(RuleContext& context, Dim a, Dim b, std::string_view what);
void RequireAtLeast(RuleContext& context, Dim value, Dim least, std::string_view what);
// The size on `axis` that the tensors share, which are joined along another axis. `noun` names one.
Dim SharedSizeOfJoined(RuleContext& context, std::span<const Shape* const> shapes, int axis,
                       std::string_view noun);

// Requires that they broadcast together, and gives the result.
Dim BroadcastDims(RuleContext& context, Dim a, Dim b);
Shape BroadcastShapes(RuleContext& context, const Shape& a, const Shape& b);
// Requires that `from` stretches to `to` without changing it.
void RequireBroadcastsTo(RuleContext& context, const Shape& from, const Shape& to);

// The elements of an integer input, if their number is known. Some may be unknown.
std::optional<Dims> InputDims(const RuleContext& context, int input);
// The element of an integer input that has only one; else unknown.
Dim InputScalar(const RuleContext& context, int input);
// The elements of an input, if all are constants.
std::optional<Ints> InputInts(const RuleContext& context, int input);
std::optional<std::vector<double>> InputFloats(const RuleContext& context, int input);

// An attribute that must be at least 1. Without a fallback it is required.
std::int64_t PositiveInt(const RuleContext& context, std::string_view name,
                         std::optional<std::int64_t> fallback = std::nullopt);
// A string attribute that must be one of `choices`; the first is its default.
std::string_view Choice(const RuleContext& context, std::string_view name,
                        std::initializer_list<std::string_view> choices);
// An attribute that holds an ONNX element type, such as Cast's `to`.
std::optional<ElementType> ElementTypeAttribute(const RuleContext& context, std::string_view name);

// The rule of an op whose first output has the shape of its first input.
void KeepShape(RuleContext& context);

}  // namespace bbc::core
