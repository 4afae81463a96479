#include "rules/tensor/floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <variant>

#include "rules/operands.h"
#include "rules/tensor/known.h"
#include "rules/tensor/sizes.h"

namespace bbc::core::tensor_rules {
namespace {

// Float32 holds every integer up to here. Doubles keep to the same limit, so casts change nothing.
constexpr std::int64_t kExactLimit = std::int64_t{1} << 24;
// Up to this numerator, rounding never carries a quotient to or across an integer.
constexpr std::int64_t kQuotientLimit = kExactLimit / 2;
constexpr std::int64_t kLargestDenominator = std::int64_t{1} << 28;
// Factors that people write, such as 0.7 and 1/3, have no larger denominator.
constexpr std::int64_t kLargestWrittenDenominator = 1000;

bool IsWide(ElementType type) { return type == ElementType::kF32 || type == ElementType::kF64; }

bool IsPowerOfTwo(Dim value) {
  const std::int64_t constant = value.constant().value_or(0);
  return constant > 0 && constant <= kLargestDenominator &&
         std::has_single_bit(static_cast<std::uint64_t>(constant));
}

Element RoundConstant(ElementType type, double value) {
  if (std::isnan(value)) return {};
  if (type == ElementType::kF64) return value;
  if (type == ElementType::kF32) {
    if (std::abs(value) > std::numeric_limits<float>::max()) return {};
    return static_cast<double>(static_cast<float>(value));
  }
  // Runtimes compute halves at differing precisions, and agree only on small integers.
  const bool is_half = type == ElementType::kF16 || type == ElementType::kBF16;
  const double limit = type == ElementType::kF16 ? 2048 : 256;
  return is_half && value == std::trunc(value) && std::abs(value) <= limit ? Element(value)
                                                                           : Element();
}

// The float nearest to a quotient.
Element Nearest(ElementType type, Dim numerator, Dim denominator) {
  if (Proven(Lt(denominator, 0))) {
    numerator = -numerator;
    denominator = -denominator;
  }
  if (!numerator.known() || !Proven(Gt(denominator, 0))) return {};
  if (IsMultipleOf(numerator, denominator)) {
    numerator = FloorDiv(numerator, denominator);
    denominator = 1;
  }
  const auto top = numerator.constant();
  const auto bottom = denominator.constant();
  if (top && bottom) {
    return RoundConstant(type, static_cast<double>(*top) / static_cast<double>(*bottom));
  }
  if (!IsWide(type)) return {};
  return Ratio{.numerator = numerator, .denominator = denominator};
}

std::optional<Ratio> ExactConstant(double value) {
  for (std::int64_t denominator = 1; denominator <= kLargestDenominator; denominator *= 2) {
    const double numerator = value * static_cast<double>(denominator);
    if (std::abs(numerator) > kExactLimit) break;
    if (numerator == std::trunc(numerator)) {
      return Ratio{.numerator = static_cast<std::int64_t>(numerator), .denominator = denominator};
    }
  }
  return std::nullopt;
}

// The float's value with no rounding: the denominator is a constant power of two.
std::optional<Ratio> ExactValue(RuleContext& context, const Element& element) {
  if (const auto* constant = std::get_if<double>(&element)) return ExactConstant(*constant);
  const auto* ratio = std::get_if<Ratio>(&element);
  if (ratio == nullptr || !IsPowerOfTwo(ratio->denominator)) return std::nullopt;
  if (!StaysWithin(context, ratio->numerator, kExactLimit)) return std::nullopt;
  return Ratio{.numerator = ratio->numerator, .denominator = ratio->denominator};
}

// A product that should be an integer rounds to it if its factor is off by no more than this share.
constexpr double kHarmlessError = 0x1p-25;

// The fraction that a float32 factor stands for, if the factor is at most harmlessly smaller, and
// larger by a share of at most `excess`. 0.7 and 1/3 are harmlessly off; 0.6 is further above.
std::optional<Ratio> WrittenFraction(double factor, double excess) {
  if (std::abs(factor) > kLargestWrittenDenominator) return std::nullopt;
  for (std::int64_t denominator = 1; denominator <= kLargestWrittenDenominator; ++denominator) {
    const double scaled = factor * static_cast<double>(denominator);
    const double numerator = std::round(scaled);
    const double error = std::abs(scaled) - std::abs(numerator);
    if (error >= -kHarmlessError * std::abs(numerator) && error <= excess * std::abs(numerator)) {
      return Ratio{.numerator = static_cast<std::int64_t>(numerator), .denominator = denominator};
    }
  }
  return std::nullopt;
}

// A symbolic float times a constant.
Element Scaled(RuleContext& context, ElementType type, const Element& value, double factor,
               double excess = kHarmlessError) {
  if (factor == 1) return value;
  std::optional<Ratio> fraction = WrittenFraction(factor, excess);
  if (!fraction || type != ElementType::kF32) {
    fraction = ExactConstant(factor);
    // With a long mantissa, only the very smallest products would be exact.
    if (!fraction || !Proven(Le(fraction->denominator, kLargestWrittenDenominator))) return {};
  }
  const std::optional<Ratio> exact = ExactValue(context, value);
  if (!exact) return {};
  const Dim numerator = exact->numerator * fraction->numerator;
  if (!IsPowerOfTwo(fraction->denominator) && !StaysWithin(context, numerator, kQuotientLimit)) {
    return {};
  }
  return Nearest(type, numerator, exact->denominator * fraction->denominator);
}

// A quotient that rounds to the same integers as the float does.
std::optional<Ratio> RoundsAlike(RuleContext& context, const Element& element) {
  const auto* ratio = std::get_if<Ratio>(&element);
  if (ratio == nullptr || IsPowerOfTwo(ratio->denominator)) return ExactValue(context, element);
  if (!StaysWithin(context, ratio->numerator, kQuotientLimit)) return std::nullopt;
  return *ratio;
}

// For a float that may have a fraction. One quotient counts the odd integers reached, one the even.
Element RoundedToEven(RuleContext& context, ElementType type, const Element& element) {
  const std::optional<Ratio> exact = ExactValue(context, element);
  if (!exact) return {};
  const Dim half = FloorDiv(exact->denominator, 2);
  return FloatOf(type, FloorDiv(exact->numerator + (3 * half) - 1, 4 * half) +
                           FloorDiv(exact->numerator + half, 4 * half));
}

Element ComputeConstant(UnaryOp op, ElementType type, double a) {
  switch (op) {
    case UnaryOp::kAbs:
      return std::abs(a);
    case UnaryOp::kCeil:
      return std::ceil(a);
    case UnaryOp::kFloor:
      return std::floor(a);
    case UnaryOp::kNeg:
      return -a;
    case UnaryOp::kReciprocal:
      return a == 0 ? Element() : RoundConstant(type, 1 / a);
    case UnaryOp::kRelu:
      return std::max(a, 0.0);
    case UnaryOp::kRound:
      return a - std::remainder(a, 1.0);
    case UnaryOp::kSign:
      return a == 0 ? 0.0 : std::copysign(1.0, a);
    case UnaryOp::kSqrt:
      return RoundConstant(type, std::sqrt(a));
    default:
      return {};
  }
}

Element ComputeConstant(BinaryOp op, ElementType type, double a, double b) {
  switch (op) {
    case BinaryOp::kAdd:
      return RoundConstant(type, a + b);
    case BinaryOp::kSub:
      return RoundConstant(type, a - b);
    case BinaryOp::kMul:
      return RoundConstant(type, a * b);
    case BinaryOp::kDiv:
      return b == 0 ? Element() : RoundConstant(type, a / b);
    case BinaryOp::kFmod:
      return RoundConstant(type, std::fmod(a, b));
    case BinaryOp::kPow: {
      // Libraries agree on a power only where it needs no rounding.
      const double power = std::pow(a, b);
      return ExactConstant(power) ? RoundConstant(type, power) : Element();
    }
    case BinaryOp::kMin:
      return std::min(a, b);
    case BinaryOp::kMax:
      return std::max(a, b);
    default:
      return Compare(op, a > b ? 1 : 0, b > a ? 1 : 0);
  }
}

// Two floats, with no rounding, over one denominator.
struct ExactPair {
  Dim left;
  Dim right;
  Dim denominator;
};

DimStage StageOfFloat(const Element& element) {
  const auto* ratio = std::get_if<Ratio>(&element);
  return ratio != nullptr ? StageOf(ratio->numerator) : DimStage::kConstant;
}

bool MayBeExact(const Element& element) {
  if (const auto* constant = std::get_if<double>(&element)) {
    return ExactConstant(*constant).has_value();
  }
  const auto* ratio = std::get_if<Ratio>(&element);
  return ratio != nullptr && IsPowerOfTwo(ratio->denominator);
}

std::optional<ExactPair> ExactValues(RuleContext& context, const Element& a, const Element& b) {
  // What may be refused goes first, so that nothing is assumed in vain.
  if (!MayBeExact(a) || !MayBeExact(b)) return std::nullopt;
  if (StageOfFloat(b) > DimStage::kInput && !ExactValue(context, b)) return std::nullopt;
  const std::optional<Ratio> left = ExactValue(context, a);
  const std::optional<Ratio> right = left ? ExactValue(context, b) : std::nullopt;
  if (!left || !right) return std::nullopt;
  // Both denominators are powers of two, so the larger is a common one.
  const Dim denominator = Max(left->denominator, right->denominator);
  return ExactPair{.left = left->numerator * FloorDiv(denominator, left->denominator),
                   .right = right->numerator * FloorDiv(denominator, right->denominator),
                   .denominator = denominator};
}

Element ComputeExact(BinaryOp op, ElementType type, const ExactPair& operands) {
  const auto [left, right, denominator] = operands;
  switch (op) {
    case BinaryOp::kAdd:
      return Nearest(type, left + right, denominator);
    case BinaryOp::kSub:
      return Nearest(type, left - right, denominator);
    case BinaryOp::kMul:
      return Nearest(type, left * right, denominator * denominator);
    case BinaryOp::kDiv:
      return Nearest(type, left, right);
    case BinaryOp::kFmod:
      if (!Proven(And(Ge(left, 0), Gt(right, 0)))) return {};
      return Nearest(type, Mod(left, right), denominator);
    case BinaryOp::kMin:
      return Nearest(type, Min(left, right), denominator);
    case BinaryOp::kMax:
      return Nearest(type, Max(left, right), denominator);
    default:
      return Compare(op, left, right);
  }
}

// A quotient that was rounded, plus or minus an exact float, as in `ceil(n / 5 + 1)`. Within this
// limit all roundings together stay below 1 / denominator, so they reach no other integer.
Element RoundedSum(RuleContext& context, BinaryOp op, ElementType type, const Element& a,
                   const Element& b) {
  const bool quotient_first = !MayBeExact(a);
  const auto* quotient = std::get_if<Ratio>(quotient_first ? &a : &b);
  const Element& other = quotient_first ? b : a;
  if (quotient == nullptr || quotient->drifted || !MayBeExact(other) || !IsWide(type)) return {};
  const std::optional<Ratio> exact = ExactValue(context, other);
  if (!exact) return {};
  const Dim rounded = quotient->numerator * exact->denominator;
  const Dim added = exact->numerator * quotient->denominator;
  const Dim difference = quotient_first ? rounded - added : added - rounded;
  const Dim numerator = op == BinaryOp::kAdd ? rounded + added : difference;
  const Dim denominator = quotient->denominator * exact->denominator;
  if (!denominator.known() || !StaysWithin(context, numerator, kQuotientLimit / 2) ||
      !StaysWithin(context, rounded, kQuotientLimit / 2)) {
    return {};
  }
  return Ratio{.numerator = numerator, .denominator = denominator, .drifted = true};
}

bool IsNan(const double* constant) { return constant != nullptr && std::isnan(*constant); }

}  // namespace

Element FloatOf(ElementType type, Dim value) {
  const std::optional<std::int64_t> constant = value.constant();
  // By way of a double, a large integer would be rounded twice.
  if (constant && type == ElementType::kF32) return double{static_cast<float>(*constant)};
  return Nearest(type, value, 1);
}

Element RoundedTo(ElementType type, const Element& element) {
  if (const auto* constant = std::get_if<double>(&element)) return RoundConstant(type, *constant);
  return IsWide(type) ? element : Element();
}

Dim Truncated(RuleContext& context, const Element& element) {
  if (const auto* constant = std::get_if<double>(&element)) {
    return std::abs(*constant) < 0x1p63 ? Dim(static_cast<std::int64_t>(*constant)) : Dim();
  }
  const std::optional<Ratio> ratio = RoundsAlike(context, element);
  return ratio ? TruncDiv(ratio->numerator, ratio->denominator) : Dim();
}

Dim TruncatedProduct(RuleContext& context, Dim size, const Element& scale) {
  const Element value = FloatOf(ElementType::kF32, size);
  const auto* factor = std::get_if<double>(&scale);
  if (factor == nullptr || !std::holds_alternative<Ratio>(value)) {
    return Truncated(context, Compute(context, BinaryOp::kMul, ElementType::kF32, value, scale));
  }
  // Truncation also hides the error of a factor that was rounded up.
  return Truncated(context, Scaled(context, ElementType::kF32, value, *factor, 2 * kHarmlessError));
}

Dim BoundedProduct(RuleContext& context, Dim size, double scale) {
  const std::optional<Ratio> fraction = WrittenFraction(scale, 2 * kHarmlessError);
  if (!fraction) {
    const Dim above = Truncated(context, scale + 2);
    return context.DataDependent("resized", 0, size * above);
  }
  const auto scaled = [&](Dim from) {
    return FloorDiv(from * fraction->numerator, fraction->denominator);
  };
  // Past the limit, three roundings add less than 4 for each multiple of it, and keep the order.
  const Dim slack = 4 * FloorDiv(size * fraction->numerator, kQuotientLimit);
  const Dim last_exact = FloorDiv(kQuotientLimit, fraction->numerator);
  return context.DataDependent("resized", Min(scaled(size), scaled(last_exact)),
                               scaled(size) + slack);
}

Element ComputeFloat(RuleContext& context, UnaryOp op, ElementType type, const Element& a) {
  if (const auto* constant = std::get_if<double>(&a)) {
    return std::isfinite(*constant) ? ComputeConstant(op, type, *constant) : Element();
  }
  const auto* ratio = std::get_if<Ratio>(&a);
  if (ratio == nullptr) return {};
  if (ratio->drifted && op != UnaryOp::kCeil && op != UnaryOp::kFloor) return {};
  const Dim top = ratio->numerator;
  switch (op) {
    case UnaryOp::kAbs:
      return Nearest(type, Max(top, -top), ratio->denominator);
    case UnaryOp::kNeg:
      return Nearest(type, -top, ratio->denominator);
    case UnaryOp::kRelu:
      return Nearest(type, Max(top, 0), ratio->denominator);
    case UnaryOp::kRound:
      return ratio->denominator == 1 ? a : RoundedToEven(context, type, a);
    case UnaryOp::kCeil:
    case UnaryOp::kFloor:
      if (!RoundsAlike(context, a)) return {};
      return FloatOf(type, (op == UnaryOp::kCeil ? CeilDiv : FloorDiv)(top, ratio->denominator));
    default:
      return {};
  }
}

Element ComputeFloat(RuleContext& context, BinaryOp op, ElementType type, const Element& a,
                     const Element& b) {
  const auto* left = std::get_if<double>(&a);
  const auto* right = std::get_if<double>(&b);
  if (IsNan(left) || IsNan(right)) return {};
  if (left != nullptr && right != nullptr) return ComputeConstant(op, type, *left, *right);
  if (op == BinaryOp::kPow) {
    return b == Element(2.0) || b == Element(Dim(2))
               ? ComputeFloat(context, BinaryOp::kMul, type, a, a)
               : Element();
  }
  if (op == BinaryOp::kMul && left != nullptr) return Scaled(context, type, b, *left);
  if (op == BinaryOp::kMul && right != nullptr) return Scaled(context, type, a, *right);
  const auto* divisor = op == BinaryOp::kDiv ? std::get_if<Ratio>(&b) : nullptr;
  if (divisor != nullptr && !Proven(Ne(divisor->numerator, 0))) return {};
  if ((op == BinaryOp::kAdd || op == BinaryOp::kSub) && MayBeExact(a) != MayBeExact(b)) {
    return RoundedSum(context, op, type, a, b);
  }
  const std::optional<ExactPair> operands = ExactValues(context, a, b);
  return operands ? ComputeExact(op, type, *operands) : Element();
}

Element ChooseFloat(RuleContext& context, ElementType type, Cond condition, const Element& if_true,
                    const Element& if_false) {
  if (!condition.known()) return {};
  const std::optional<ExactPair> both = ExactValues(context, if_true, if_false);
  if (!both) return {};
  return Nearest(type, Select(condition, both->left, both->right), both->denominator);
}

}  // namespace bbc::core::tensor_rules
