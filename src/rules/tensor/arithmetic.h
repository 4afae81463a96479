#pragma once

#include <cstdint>

#include "solve/rule.h"

// What ops compute from single elements. A result that might differ from execution's is unknown,
// or rests on an assumption that is recorded in `context`.
namespace bbc::core::tensor_rules {

enum class UnaryOp : std::uint8_t {
  kAbs,
  kCeil,
  kFloor,
  kNeg,
  kNot,
  kReciprocal,
  kRelu,
  kRound,
  kSign,
  kSqrt,
};

enum class BinaryOp : std::uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMod,   // The sign of the divisor.
  kFmod,  // The sign of the dividend.
  kPow,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
};

// `type` is that of the first operand.
Element Compute(RuleContext& context, UnaryOp op, ElementType type, const Element& a);
Element Compute(RuleContext& context, BinaryOp op, ElementType type, const Element& a,
                const Element& b);
// Unknown unless `op` is a comparison.
Cond Compare(BinaryOp op, Dim a, Dim b);

// As Cast does.
Element Convert(RuleContext& context, const Element& element, ElementType to);
// As Where does.
Element Choose(RuleContext& context, ElementType type, Cond condition, const Element& if_true,
               const Element& if_false);

// Whether an integer type is known to hold `value`, without assuming anything.
bool Holds(ElementType type, Dim value);

}  // namespace bbc::core::tensor_rules
