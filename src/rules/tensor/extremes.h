#pragma once

#include "rules/tensor/known.h"
#include "solve/rule.h"

// The least and greatest element of integer tensors that are too long to list, such as positions.
namespace bbc::core::tensor_rules {

// One of the tensors that a result is made of. Its extremes say nothing while it is empty.
struct Part {
  Extremes extremes;
  Cond empty;
};
Part PartOf(const RuleContext& context, int input);
// The elements of both.
Part United(const Part& a, const Part& b);

// The difference between neighbours in a vector that a Range counted; else unknown.
Dim CountingStep(RuleContext& context, int input);
// Of the remainders of input 0 by input 1.
Extremes ExtremesOfRemainders(RuleContext& context);

}  // namespace bbc::core::tensor_rules
