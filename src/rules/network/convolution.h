#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Checks a convolution of these shapes, both with channels first, and gives its result.
Shape ConvolutionShape(RuleContext& context, const Shape& image, const Shape& weight);
// The same for the operands of Conv and of QLinearConv, with their biases and scales.
Shape BiasedConvolutionShape(RuleContext& context, const Shape& image, const Shape& weight);
Shape QuantizedConvolutionShape(RuleContext& context, const Shape& image);

// Also the rule of the op of that name in com.microsoft.
void CausalConvWithState(RuleContext& context);

}  // namespace bbc::core
