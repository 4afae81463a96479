#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "solve/rule.h"

// Reading and checking the elements of an input. `role` reads as "the frame step".
namespace bbc::core {

// The elements of an integer input, if their number is known. Some may be unknown.
std::optional<Dims> InputDims(const RuleContext& context, int input);
// The element of an integer input that has only one; else unknown.
Dim InputScalar(const RuleContext& context, int input);
// The elements of an input, if all are constants.
std::optional<Ints> InputInts(const RuleContext& context, int input);
std::optional<std::vector<double>> InputFloats(const RuleContext& context, int input);

// The list that is an attribute before opset `input_since`, and an input from then on.
struct ListOperand {
  bool given = false;
  std::optional<Dims> items;  // Nothing if not even their number is known.

  std::optional<Ints> Constants() const { return items ? Shape(*items).Static() : std::nullopt; }
};
ListOperand ReadList(const RuleContext& context, std::string_view attribute, int input,
                     int input_since);

// Requires one element, and gives it if it is a known integer.
Dim ExpectScalar(RuleContext& context, int input, std::string_view role);
// Requires one integer, or a vector of `count`, none below `least`, and gives them as sizes.
Dim ExpectSize(RuleContext& context, int input, Dim least, std::string_view role);
Dims ExpectSizes(RuleContext& context, int input, int count, Dim least, std::string_view role);
// Requires every element of an integer input to be in least..size-1.
void ExpectIndices(RuleContext& context, int input, Dim least, Dim size, std::string_view role);

// Stands for a size that is decided by elements of `input` that are not known: a data-dependent
// symbol if they come from data, and unknown if bbc merely could not compute them.
Dim UnreadSize(RuleContext& context, int input, std::string_view name, Dim max = Dim());
// An input that lists sizes, none of them negative. Without a rank if its length is not known.
Shape ShapeOperand(RuleContext& context, int input, std::string_view name);

}  // namespace bbc::core
