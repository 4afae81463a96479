#pragma once

#include "absl/functional/function_ref.h"
#include "rules/tensor/arithmetic.h"
#include "solve/rule.h"

// The contents of elementwise results.
namespace bbc::core::tensor_rules {

struct KnownTensor {
  const Shape* shape;
  const Contents* contents;
};
KnownTensor KnownInput(const RuleContext& context, int input);

// Nothing for a tensor with too many elements to compute.
Contents MapElements(const Contents& contents, absl::FunctionRef<Element(const Element&)> map);

Contents ComputeContents(RuleContext& context, UnaryOp op, ElementType type, const Contents& a);
// The operands broadcast to `result`.
Contents ComputeContents(RuleContext& context, BinaryOp op, ElementType type, KnownTensor a,
                         KnownTensor b, const Shape& result);
Contents ChooseContents(RuleContext& context, ElementType type, KnownTensor condition,
                        KnownTensor if_true, KnownTensor if_false, const Shape& result);

}  // namespace bbc::core::tensor_rules
