#include "passes/target_broadcast.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

constexpr auto kBroadcastingOps = std::to_array<std::string_view>(
    {"Add",          "And",         "BitShift", "BitwiseAnd", "BitwiseOr",
     "BitwiseXor",   "Div",         "Equal",    "Greater",    "GreaterOrEqual",
     "Less",         "LessOrEqual", "Max",      "Mean",       "Min",
     "Mod",          "Mul",         "Or",       "PRelu",      "Pow",
     "StringConcat", "Sub",         "Sum",      "Where",      "Xor"});

bool IsSurelyOne(Dim size) { return Prove(Eq(size, 1)) == Truth::kYes; }

// A size that bbc could not derive may always be 1.
bool CanDifferFromOne(Dim size) {
  return StageOf(size) != DimStage::kUnknown && !IsSurelyOne(size);
}

}  // namespace

bool PairsByBroadcasting(const Op& op) {
  return op.domain.empty() &&
         std::ranges::find(kBroadcastingOps, op.name) != kBroadcastingOps.end();
}

bool HasOneElement(const Shape& shape) {
  return shape.ranked() && std::ranges::all_of(shape.dims(), IsSurelyOne);
}

Truth NeedsBroadcast(const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked()) return Truth::kUnknown;
  bool same = a.rank() == b.rank();
  bool stretches = !same;
  for (int axis = 0; axis < a.rank() && a.rank() == b.rank(); ++axis) {
    same = same && Prove(Eq(a[axis], b[axis])) == Truth::kYes;
    stretches = stretches || (IsSurelyOne(a[axis]) && CanDifferFromOne(b[axis])) ||
                (IsSurelyOne(b[axis]) && CanDifferFromOne(a[axis]));
  }
  if (same) return Truth::kNo;
  const bool neither_is_scalar = std::ranges::any_of(a.dims(), CanDifferFromOne) &&
                                 std::ranges::any_of(b.dims(), CanDifferFromOne);
  return stretches && neither_is_scalar ? Truth::kYes : Truth::kUnknown;
}

std::string ShapeAsProduct(const Shape& shape) {
  if (!shape.ranked()) return "of unknown shape";
  std::vector<std::string> factors;
  for (const Dim size : shape.dims()) {
    const std::string text = ToString(size);
    factors.push_back(absl::StrContains(text, ' ') ? "(" + text + ")" : text);
  }
  return fmt::to_string(fmt::join(factors, shape.Static() ? "x" : " x "));
}

}  // namespace bbc::core
