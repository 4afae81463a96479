#include "rules/tensor/arithmetic.h"

#include <limits>
#include <variant>

#include "rules/operands.h"
#include "rules/tensor/floats.h"
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

// ONNX Runtime raises integers to a power in doubles, which hold integers up to here.
constexpr std::int64_t kLargestExactPower = std::int64_t{1} << 53;

// A size added to a constant such as INT64_MAX may wrap around.
bool MayOverflow(Dim a, Dim b) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 61;
  if (a.constant() && b.constant()) return false;
  const std::int64_t constant = a.constant().value_or(b.constant().value_or(0));
  return constant > kHuge || constant < -kHuge;
}

// `value` as a variable of an integer type holds it.
Dim Wrapped(RuleContext& context, Dim value, ElementType type) {
  if (Holds(type, value)) return value;
  const int bits = BitWidth(type);
  // Casts to types of under a byte saturate in some runtimes.
  if (bits < 8 || bits == 64) return {};
  if (value.constant()) {
    const std::int64_t period = std::int64_t{1} << bits;
    const Dim low = Mod(value, period);
    return Holds(type, low) ? low : low - period;
  }
  const bool fits = type == ElementType::kI32 &&
                    StaysWithin(context, value, std::numeric_limits<std::int32_t>::max());
  return fits ? value : Dim();
}

Dim IntegerPower(RuleContext& context, Dim base, Dim exponent) {
  const std::int64_t count = exponent.constant().value_or(-1);
  if (count < 0 || count > 53) return {};
  Dim power = 1;
  for (std::int64_t i = 0; i < count; ++i) power = power * base;
  // A higher power passes the limit at sizes that are in use, so only a square assumes it does not.
  const bool exact = count <= 2 ? StaysWithin(context, power, kLargestExactPower)
                                : Proven(Le(Max(power, -power), kLargestExactPower));
  return exact ? power : Dim();
}

Dim ComputeInteger(UnaryOp op, Dim a) {
  switch (op) {
    case UnaryOp::kAbs:
      return Max(a, -a);
    case UnaryOp::kNeg:
      return -a;
    case UnaryOp::kRelu:
      return Max(a, 0);
    case UnaryOp::kSign:
      return Max(Min(a, 1), -1);
    default:
      return {};
  }
}

Dim ComputeInteger(RuleContext& context, BinaryOp op, Dim a, Dim b) {
  switch (op) {
    case BinaryOp::kAdd:
      return MayOverflow(a, b) ? Dim() : a + b;
    case BinaryOp::kSub:
      return MayOverflow(a, b) ? Dim() : a - b;
    case BinaryOp::kMul:
      return MayOverflow(a, b) ? Dim() : a * b;
    case BinaryOp::kDiv:
      return TruncDiv(a, b);
    case BinaryOp::kMod:
      return Mod(a, b);
    case BinaryOp::kFmod:
      return Proven(And(Ge(a, 0), Ge(b, 0))) ? Mod(a, b) : a - (TruncDiv(a, b) * b);
    case BinaryOp::kPow:
      return IntegerPower(context, a, b);
    case BinaryOp::kMin:
      return Min(a, b);
    case BinaryOp::kMax:
      return Max(a, b);
    default:
      return {};
  }
}

Cond Differ(Cond a, Cond b) { return Or(And(a, Not(b)), And(Not(a), b)); }

Cond ComputeBool(BinaryOp op, Cond a, Cond b) {
  switch (op) {
    case BinaryOp::kAnd:
    case BinaryOp::kMin:
      return And(a, b);
    case BinaryOp::kOr:
    case BinaryOp::kMax:
      return Or(a, b);
    case BinaryOp::kXor:
      return Differ(a, b);
    case BinaryOp::kEqual:
      return Not(Differ(a, b));
    default:
      return {};
  }
}

Element OrUnknown(Cond condition) { return condition.known() ? Element(condition) : Element(); }

bool IsFloatElement(const Element& element) {
  return std::holds_alternative<double>(element) || std::holds_alternative<Ratio>(element);
}

}  // namespace

bool Holds(ElementType type, Dim value) {
  if (type == ElementType::kI64) return true;
  if (type == ElementType::kU64) return Proven(Ge(value, 0));
  if (!IsInteger(type)) return false;
  const std::int64_t end = std::int64_t{1} << (BitWidth(type) - (IsSigned(type) ? 1 : 0));
  return Proven(Ge(value, IsSigned(type) ? -end : 0)) && Proven(Lt(value, end));
}

Cond Compare(BinaryOp op, Dim a, Dim b) {
  switch (op) {
    case BinaryOp::kEqual:
      return Eq(a, b);
    case BinaryOp::kLess:
      return Lt(a, b);
    case BinaryOp::kLessOrEqual:
      return Le(a, b);
    case BinaryOp::kGreater:
      return Gt(a, b);
    case BinaryOp::kGreaterOrEqual:
      return Ge(a, b);
    default:
      return {};
  }
}

Element Compute(RuleContext& context, UnaryOp op, ElementType type, const Element& a) {
  if (!IsKnown(a)) return {};
  if (op == UnaryOp::kNot) return OrUnknown(Not(AsCond(a)));
  if (IsFloat(type)) return ComputeFloat(context, op, type, a);
  return IsInteger(type) ? Wrapped(context, ComputeInteger(op, AsDim(a)), type) : Dim();
}

Element Compute(RuleContext& context, BinaryOp op, ElementType type, const Element& a,
                const Element& b) {
  if (!IsKnown(a) || !IsKnown(b)) return {};
  if (type == ElementType::kBool) return OrUnknown(ComputeBool(op, AsCond(a), AsCond(b)));
  if (IsFloat(type)) return ComputeFloat(context, op, type, a, b);
  if (!IsInteger(type)) return {};
  if (const Cond verdict = Compare(op, AsDim(a), AsDim(b)); verdict.known()) return verdict;
  return Wrapped(context, ComputeInteger(context, op, AsDim(a), AsDim(b)), type);
}

Element Convert(RuleContext& context, const Element& element, ElementType to) {
  if (!IsKnown(element)) return {};
  if (IsFloatElement(element)) {
    if (IsFloat(to)) return RoundedTo(to, element);
    if (IsInteger(to)) {
      if (BitWidth(to) < 8) return {};  // These round, where the others truncate.
      // Out of range, the result is undefined rather than wrapped.
      const Dim whole = Truncated(context, element);
      return whole.constant() && !Holds(to, whole) ? Dim() : Wrapped(context, whole, to);
    }
    if (to != ElementType::kBool) return {};
    const Element zero = ComputeFloat(context, BinaryOp::kEqual, ElementType::kF64, element, 0.0);
    return OrUnknown(Not(AsCond(zero)));
  }
  const bool is_bool = std::holds_alternative<Cond>(element);
  if (to == ElementType::kBool) return is_bool ? element : OrUnknown(Ne(AsDim(element), 0));
  const Dim value = is_bool ? Select(AsCond(element), 1, 0) : AsDim(element);
  if (IsFloat(to)) return FloatOf(to, value);
  return IsInteger(to) ? Wrapped(context, value, to) : Dim();
}

Element Choose(RuleContext& context, ElementType type, Cond condition, const Element& if_true,
               const Element& if_false) {
  const Truth truth = Prove(condition);
  if (truth == Truth::kYes || if_true == if_false) return if_true;
  if (truth == Truth::kNo) return if_false;
  if (std::holds_alternative<Cond>(if_true)) {
    return OrUnknown(Or(And(condition, AsCond(if_true)), And(Not(condition), AsCond(if_false))));
  }
  if (IsFloat(type)) return ChooseFloat(context, type, condition, if_true, if_false);
  return Select(condition, AsDim(if_true), AsDim(if_false));
}

}  // namespace bbc::core::tensor_rules
