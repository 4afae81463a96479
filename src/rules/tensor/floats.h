#pragma once

#include "rules/tensor/arithmetic.h"
#include "solve/rule.h"

// Floats computed from sizes. An operation on exact operands gives the float nearest to a Ratio.
// Only when that is used again must it be exact, which assumes that the sizes are small enough;
// so a size that is merely cast to scale some data assumes nothing.
namespace bbc::core::tensor_rules {

// An integer, or a float, as a float of this type.
Element FloatOf(ElementType type, Dim value);
Element RoundedTo(ElementType type, const Element& element);

// Rounded towards zero.
Dim Truncated(RuleContext& context, const Element& element);
// A size times a scale in float32, truncated.
Dim TruncatedProduct(RuleContext& context, Dim size, const Element& scale);
// The same for a size that data decides, which no assumption can keep small: a new such size, whose
// bounds meet wherever float32 is exact.
Dim BoundedProduct(RuleContext& context, Dim size, double scale);

Element ComputeFloat(RuleContext& context, UnaryOp op, ElementType type, const Element& a);
Element ComputeFloat(RuleContext& context, BinaryOp op, ElementType type, const Element& a,
                     const Element& b);
// For a condition that is undecided.
Element ChooseFloat(RuleContext& context, ElementType type, Cond condition, const Element& if_true,
                    const Element& if_false);

}  // namespace bbc::core::tensor_rules
