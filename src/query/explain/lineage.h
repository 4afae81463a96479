#pragma once

#include <vector>

#include "ir/model.h"

// Follows values back across the borders of functions and subgraphs.
namespace bbc::core {

// For the result of a call or a control-flow node: the values inside that it returns.
std::vector<ValueId> ReturnedValues(const Model& model, ValueId result);

// For an input of a subgraph: the operand of its owner that feeds it, if any.
ValueId FeedingOperand(const Model& model, ValueId input);

// For a parameter of a function: what each call passes, in file order.
std::vector<ValueId> PassedArguments(const Model& model, ValueId parameter);

}  // namespace bbc::core
