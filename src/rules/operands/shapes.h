#pragma once

#include <string_view>

#include "solve/rule.h"

// Checks on the shape of an input. `role` reads as "the bias".
namespace bbc::core {

// The input's shape, with unknown dims if it has no known rank; fails if it has another rank.
Shape ShapeOfRank(const RuleContext& context, int input, int rank);
void RequireRankBetween(const RuleContext& context, int input, int min, int max = kMaxRank);

// Requires the input to have the shape `wanted`, in which an unknown dim stands for any size.
// Gives what is then known of it.
Shape ExpectShape(RuleContext& context, int input, const Shape& wanted, std::string_view role);
void ExpectElementCount(RuleContext& context, int input, Dim count, std::string_view role);
// A scalar or vector must hold one value, or one for each of `count`. Higher ranks pass.
void ExpectOneOrEach(RuleContext& context, int input, Dim count, std::string_view role);

// The rule of an op whose first output has the shape of its first input.
void KeepShape(RuleContext& context);

}  // namespace bbc::core
