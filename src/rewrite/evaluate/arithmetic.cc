// Ops on single elements. A float operation in doubles, rounded to f32, equals the one in f32.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "rewrite/evaluate/kernels.h"

namespace bbc::core::rewrite {
namespace {

using Whole = std::optional<std::int64_t>;
using Real = std::optional<double>;

// Integers up to here are exact in any float type that is computed in.
constexpr double kLargestExactInteger = 1 << 24;

bool IsComputedReal(ElementType type) {
  return type == ElementType::kF32 || type == ElementType::kF64;
}

bool IsComputedWhole(ElementType type) {
  return type == ElementType::kBool || (IsInteger(type) && type != ElementType::kU64);
}

// Nothing if `element_at` gives nothing, a NaN, or an integer that the result's type lacks.
template <typename Give>
Computed Wholes(const Call& call, const Give& element_at) {
  std::vector<std::int64_t> values(CountOf(call.dims));
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const Whole value = element_at(i);
    if (!value) return std::nullopt;
    values[i] = *value;
  }
  Dense result = Dense::OfInts(call.type, call.dims, values);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (result.IntAt(i) != values[i]) return std::nullopt;
  }
  return result;
}

template <typename Give>
Computed Reals(const Call& call, const Give& element_at) {
  std::vector<double> values(CountOf(call.dims));
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const Real value = element_at(i);
    if (!value || std::isnan(*value)) return std::nullopt;
    values[i] = *value;
  }
  return Dense::OfReals(call.type, call.dims, values);
}

struct UnaryRow {
  std::string_view op;
  Whole (*whole)(std::int64_t);
  Real (*real)(double);
};

constexpr auto kUnaryRows = std::to_array<UnaryRow>({
    {"Abs", [](std::int64_t a) { return a < 0 ? CheckedSub(0, a) : a; },
     [](double a) -> Real { return std::abs(a); }},
    {"Ceil", nullptr, [](double a) -> Real { return std::ceil(a); }},
    {"Floor", nullptr, [](double a) -> Real { return std::floor(a); }},
    {"Neg", [](std::int64_t a) { return CheckedSub(0, a); }, [](double a) -> Real { return -a; }},
    {"Not", [](std::int64_t a) -> Whole { return 1 - a; }, nullptr},
    {"Reciprocal", nullptr, [](double a) -> Real { return 1 / a; }},
    {"Relu", [](std::int64_t a) -> Whole { return std::max<std::int64_t>(a, 0); },
     [](double a) { return a == 0 && std::signbit(a) ? Real() : std::max(a, 0.0); }},
    {"Round", nullptr, [](double a) -> Real { return std::nearbyint(a); }},
    {"Sign", [](std::int64_t a) -> Whole { return std::clamp<std::int64_t>(a, -1, 1); },
     [](double a) -> Real { return a == 0 || std::isnan(a) ? std::abs(a) : std::copysign(1, a); }},
    {"Sqrt", nullptr, [](double a) -> Real { return std::sqrt(a); }},
});

// Which of two zeros a runtime gives is not known.
Real Extremum(double a, double b, bool greater) {
  if (std::isnan(a) || std::isnan(b) || (a == b && std::signbit(a) != std::signbit(b))) {
    return std::nullopt;
  }
  return (a > b) == greater ? a : b;
}

bool CanDivide(std::int64_t a, std::int64_t b) {
  return b != 0 && a != std::numeric_limits<std::int64_t>::min();
}

// Only where the result is a small integer, which any maths library gets right.
Real ExactPower(double base, double exponent) {
  if (base != std::trunc(base) || exponent != std::trunc(exponent) || exponent < 0 ||
      exponent > 24) {
    return std::nullopt;
  }
  double power = 1;
  for (int i = 0; i < static_cast<int>(exponent); ++i) power *= base;
  return std::abs(power) <= kLargestExactInteger ? Real(power) : std::nullopt;
}

struct BinaryRow {
  std::string_view op;
  Whole (*whole)(std::int64_t, std::int64_t);
  Real (*real)(double, double);
};

template <typename Test>
constexpr BinaryRow Comparison(std::string_view op) {
  return {op, [](std::int64_t a, std::int64_t b) -> Whole { return Test()(a, b); },
          [](double a, double b) -> Real { return Test()(a, b); }};
}

constexpr auto kBinaryRows = std::to_array<BinaryRow>({
    {"Add", CheckedAdd, [](double a, double b) -> Real { return a + b; }},
    {"Sub", CheckedSub, [](double a, double b) -> Real { return a - b; }},
    {"Mul", CheckedMul, [](double a, double b) -> Real { return a * b; }},
    {"Div", [](std::int64_t a, std::int64_t b) { return CanDivide(a, b) ? Whole(a / b) : Whole(); },
     [](double a, double b) -> Real { return a / b; }},
    {"Mod",
     [](std::int64_t a, std::int64_t b) {
       if (!CanDivide(a, b)) return Whole();
       const std::int64_t rest = a % b;
       return Whole(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
     },
     nullptr},
    {"Max", [](std::int64_t a, std::int64_t b) -> Whole { return std::max(a, b); },
     [](double a, double b) { return Extremum(a, b, true); }},
    {"Min", [](std::int64_t a, std::int64_t b) -> Whole { return std::min(a, b); },
     [](double a, double b) { return Extremum(a, b, false); }},
    {"Pow", nullptr, ExactPower},
    {"And", [](std::int64_t a, std::int64_t b) -> Whole { return a & b; }, nullptr},
    {"Or", [](std::int64_t a, std::int64_t b) -> Whole { return a | b; }, nullptr},
    {"Xor", [](std::int64_t a, std::int64_t b) -> Whole { return a ^ b; }, nullptr},
    Comparison<std::equal_to<>>("Equal"),
    Comparison<std::greater<>>("Greater"),
    Comparison<std::greater_equal<>>("GreaterOrEqual"),
    Comparison<std::less<>>("Less"),
    Comparison<std::less_equal<>>("LessOrEqual"),
});

Computed Paired(const Call& call, std::string_view op, const Dense& left, const Dense& right) {
  const BinaryRow& row = *std::ranges::find(kBinaryRows, op, &BinaryRow::op);
  const Computed a = Stretched(left, call.dims);
  const Computed b = Stretched(right, call.dims);
  if (!a || !b || a->element() != b->element()) return std::nullopt;
  if (IsComputedWhole(a->element()) && row.whole != nullptr) {
    return Wholes(call, [&](std::int64_t i) { return row.whole(a->IntAt(i), b->IntAt(i)); });
  }
  if (!IsComputedReal(a->element()) || row.real == nullptr) return std::nullopt;
  const auto at = [&](std::int64_t i) { return row.real(a->RealAt(i), b->RealAt(i)); };
  if (call.type != ElementType::kBool) return Reals(call, at);
  return Wholes(call, [&](std::int64_t i) { return Whole(at(i) == 1 ? 1 : 0); });
}

Computed CastWholes(const Call& call, const Dense& from) {
  if (call.type == ElementType::kBool) {
    return Wholes(call, [&](std::int64_t i) { return Whole(from.IntAt(i) != 0 ? 1 : 0); });
  }
  if (IsComputedWhole(call.type)) return Dense::OfInts(call.type, call.dims, from.AllInts());
  return Reals(call, [&](std::int64_t i) {
    const std::int64_t value = from.IntAt(i);
    return call.type == ElementType::kF64 ? static_cast<double>(value)
                                          : double{static_cast<float>(value)};
  });
}

}  // namespace

Computed RunCast(const Call& call) {
  const Dense& from = *call[0];
  const auto is_real = [](ElementType type) {
    return IsComputedReal(type) || type == ElementType::kF16;
  };
  if (!is_real(call.type) && !IsComputedWhole(call.type)) return std::nullopt;
  if (IsComputedWhole(from.element())) return CastWholes(call, from);
  // Runtimes differ in whether they round that once or twice.
  const bool by_two_steps = from.element() == ElementType::kF64 && call.type == ElementType::kF16;
  if (!is_real(from.element()) || by_two_steps) return std::nullopt;
  if (is_real(call.type)) return Reals(call, [&](std::int64_t i) { return from.RealAt(i); });
  return Wholes(call, [&](std::int64_t i) -> Whole {
    const double value = from.RealAt(i);
    if (call.type == ElementType::kBool) return value != 0 ? 1 : 0;
    return std::abs(value) < 0x1p63 ? Whole(static_cast<std::int64_t>(value)) : std::nullopt;
  });
}

Computed RunUnary(const Call& call) {
  const UnaryRow& row = *std::ranges::find(kUnaryRows, call.site.kind(), &UnaryRow::op);
  const Dense& a = *call[0];
  if (IsComputedWhole(call.type) && row.whole != nullptr) {
    return Wholes(call, [&](std::int64_t i) { return row.whole(a.IntAt(i)); });
  }
  if (!IsComputedReal(call.type) || row.real == nullptr) return std::nullopt;
  return Reals(call, [&](std::int64_t i) { return row.real(a.RealAt(i)); });
}

Computed RunBinary(const Call& call) {
  if (call.site.Int("fmod", 0) != 0) return std::nullopt;
  Computed result = call.operands[0];
  for (std::size_t i = 1; result && i < call.operands.size(); ++i) {
    result = call[i] != nullptr ? Paired(call, call.site.kind(), *result, *call[i]) : std::nullopt;
  }
  return result;
}

Computed RunClip(const Call& call) {
  constexpr int kBoundsAsInputsSince = 11;
  if (call.site.opset() < kBoundsAsInputsSince) return std::nullopt;
  const Dense& data = *call[0];
  // A bound that is left out is the last finite number.
  for (std::int64_t i = 0; IsComputedReal(call.type) && i < data.count(); ++i) {
    if (!std::isfinite(data.RealAt(i))) return std::nullopt;
  }
  Computed result = data;
  if (call[1] != nullptr) result = Paired(call, "Max", data, *call[1]);
  if (result && call[2] != nullptr) result = Paired(call, "Min", *result, *call[2]);
  return result;
}

}  // namespace bbc::core::rewrite
