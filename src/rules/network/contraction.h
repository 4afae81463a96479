#pragma once

#include "solve/rule.h"

namespace bbc::core {

// Checks a matrix product as NumPy defines it, and gives its result.
Shape MatMulShape(RuleContext& context, const Shape& a, const Shape& b);
// The same for a Gemm of these inputs, with its attributes `transA` and `transB`.
Shape GemmShape(RuleContext& context, int a, int b, int bias);

// The rules of the standard ops, which fused ops share.
void MatMul(RuleContext& context);
void Gemm(RuleContext& context);

}  // namespace bbc::core
