#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "solve/rule.h"

// Sizes and axes that ops take from their operands, and reasoning about them.
namespace bbc::core::tensor_rules {

inline bool Proven(Cond condition) { return Prove(condition) == Truth::kYes; }
// Whether `a` is `b` times a formula, and so is 0 wherever `b` is.
bool IsMultipleOf(Dim a, Dim b);
// Whether `b` is 0 wherever `a` is.
bool ZeroImpliesZero(Dim a, Dim b);
// Whether a tensor of this shape has no elements.
Cond IsEmpty(const Shape& shape);

// Whether `value` lies within -limit..limit, if need be under a new assumption.
bool StaysWithin(RuleContext& context, Dim value, std::int64_t limit);

Failure FailureOf(const Check& check, std::string message, std::string help = "");

// The list that is an attribute before opset `input_since`, and an input from then on.
struct ListOperand {
  bool given = false;
  std::optional<Dims> items;  // Nothing if not even their number is known.

  std::optional<Ints> Constants() const { return items ? Shape(*items).Static() : std::nullopt; }
};
ListOperand ReadList(const RuleContext& context, std::string_view attribute, int input,
                     int input_since);

// Each in 0..rank-1. Fails if one is out of range or repeated.
Ints DistinctAxes(const Ints& axes, int rank);
// 0..count-1
Ints LeadingAxes(std::size_t count);
// The `axes` attribute as distinct axes; by default, all.
Ints AxesOrAll(const RuleContext& context, int rank);

// Fails unless a list has as many items as it should. `what` names the list.
void RequireLength(std::string_view what, std::size_t length, std::size_t expected,
                   std::string_view help);
// Requires that an input has exactly one element.
void RequireOneElement(RuleContext& context, int input, std::string_view what);
// Requires equal ranks and sizes, and gives the better known shape.
Shape RequireSameShape(RuleContext& context, const Shape& a, const Shape& b, std::string_view what);

// Stands for a size that is decided by elements of `input` that are not known: a data-dependent
// symbol if they come from data, and unknown if bbc merely could not compute them.
Dim UnreadSize(RuleContext& context, int input, std::string_view name, Dim max = Dim());
// An input that lists sizes, none of them negative. Without a rank if its length is not known.
Shape ShapeOperand(RuleContext& context, int input, std::string_view name);

}  // namespace bbc::core::tensor_rules
