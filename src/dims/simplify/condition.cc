#include "dims/simplify/condition.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "dims/expr/arena.h"
#include "dims/expr/polynomial.h"
#include "dims/prove/bounds.h"
#include "dims/prove/prove.h"
#include "dims/simplify/arithmetic.h"

namespace bbc::core {
namespace {

// Exporters write numbers near the ends of int64 to mean "no limit". No tensor is large enough
// for a formula with ordinary coefficients to reach one.
constexpr Wide kBeyondAnySize = Wide{1} << 62;
constexpr std::int64_t kOrdinaryCoefficient = std::int64_t{1} << 20;

bool IsOutOfReach(const DimNode& node, Wide bound) {
  return Magnitude(bound) >= kBeyondAnySize &&
         std::ranges::all_of(node.terms, [](const Term& term) {
           return Magnitude(term.coefficient) <= kOrdinaryCoefficient;
         });
}

Cond InternDecided(DimArena& arena, CondNode condition) {
  const Cond interned = arena.InternCondition(std::move(condition));
  const CondNode* node = interned.node();
  if (node == nullptr) return interned;
  if (node->decided.epoch != arena.epoch()) node->decided = {arena.epoch(), Decide(*node)};
  if (node->decided.value != Truth::kUnknown) return Cond(node->decided.value == Truth::kYes);
  node->simplified = {arena.epoch(), interned};
  return interned;
}

Truth CompareRange(CondKind kind, IntRange range, std::int64_t bound) {
  const bool below = range.low < bound || !range.has_low();
  const bool at = range.low <= bound && bound <= range.high;
  const bool above = range.high > bound || !range.has_high();
  bool holds = false;
  bool fails = false;
  for (const auto& [possible, sign] : {std::pair(below, -1), {at, 0}, {above, 1}}) {
    if (possible) (Satisfies(kind, sign, 0) ? holds : fails) = true;
  }
  if (holds == fails) return Truth::kUnknown;
  return holds ? Truth::kYes : Truth::kNo;
}

// For `product >= 0`, or `product >= 1` if `strict`, where a factor is never negative.
std::optional<Cond> SplitSignOfProduct(const Polynomial& product, bool strict) {
  auto factors = product.Factor();
  if (!factors) return std::nullopt;
  Dim size = Normalize(std::move(factors->first));
  Dim other = Normalize(std::move(factors->second));
  for (int attempt = 0; attempt < 4 && RangeOf(size).low < 0; ++attempt) {
    if (attempt % 2 == 0) {
      std::swap(size, other);
    } else {
      size = -size;
      other = -other;
    }
  }
  if (RangeOf(size).low < 0 || !other.known()) return std::nullopt;
  return strict ? And(Ge(size, 1), Ge(other, 1)) : Or(Eq(size, 0), Ge(other, 0));
}

// A comparison of a product with 0, as comparisons of its factors.
std::optional<Cond> SplitProduct(CondKind kind, const DimNode& left, std::int64_t right) {
  Polynomial excess = Polynomial(Dim(&left, 0)).Add(right, -1);
  if (kind == CondKind::kEq || kind == CondKind::kNe) {
    auto factors = excess.Factor();
    if (!factors) return std::nullopt;
    const std::array parts = {MakeComparison(kind, Normalize(std::move(factors->first)), 0),
                              MakeComparison(kind, Normalize(std::move(factors->second)), 0)};
    return MakeJunction(kind == CondKind::kEq ? CondKind::kOr : CondKind::kAnd, parts);
  }
  if (kind == CondKind::kLe) excess = excess.Scaled(-1);
  if (const std::optional<Cond> split = SplitSignOfProduct(excess, /*strict=*/false)) return split;
  return SplitSignOfProduct(excess.Add(1), /*strict=*/true);
}

Cond CompareWithNumber(CondKind kind, Dim left, Wide right);

Cond ComparePrimitive(CondKind kind, const DimNode& left, std::int64_t right) {
  const Dim dim(&left, 0);
  const IntRange range = RangeOf(dim);
  if (const Truth truth = CompareRange(kind, range, right); truth != Truth::kUnknown) {
    return Cond(truth == Truth::kYes);
  }
  // At an end of the range there are two ways to say each thing. One is kept.
  const bool at_low = range.has_low() && right == range.low;
  const bool at_high = range.has_high() && right == range.high;
  if (kind == CondKind::kNe && at_low) return ComparePrimitive(CondKind::kGe, left, right + 1);
  if (kind == CondKind::kNe && at_high) return ComparePrimitive(CondKind::kLe, left, right - 1);
  const bool is_bound = kind == CondKind::kLe || kind == CondKind::kGe;
  if (const Atom* atom = left.atom(); is_bound && atom != nullptr && atom->constant_divisor()) {
    const Wide divisor = atom->operands[1].offset();
    const Wide slack = kind == CondKind::kLe ? divisor - 1 : 0;
    return CompareWithNumber(kind, atom->operands[0], (right * divisor) + slack);
  }
  if (is_bound && (at_low || at_high)) kind = CondKind::kEq;

  if (left.terms[0].factors.size() > 1) {
    const std::optional<Cond> split = SplitProduct(kind, left, right);
    if (split && split->known()) return *split;
  }
  return InternDecided(*left.arena, {.kind = kind, .left = &left, .right = right});
}

Cond CompareWithNumber(CondKind kind, Dim left, Wide right) {
  if (!left.known()) return {};
  right -= left.offset();
  const DimNode* node = left.node();
  if (node == nullptr || IsOutOfReach(*node, right)) return Cond(Satisfies(kind, 0, right));
  if (node->scale < 0) kind = Mirrored(kind);
  if ((kind == CondKind::kEq || kind == CondKind::kNe) && right % node->scale != 0) {
    return Cond(kind == CondKind::kNe);
  }
  right = (kind == CondKind::kGe ? CeilQuotient : FloorQuotient)(right, node->scale);
  if (Magnitude(right) >= kNoUpperEnd) return {};
  return ComparePrimitive(kind, *node->primitive, static_cast<std::int64_t>(right));
}

Cond CompareSimplified(CondKind kind, Dim a, Dim b) {
  const Dim difference = Normalize(Polynomial(Dim(a.node(), 0)).Add(Dim(b.node(), 0), -1));
  const Wide right = Wide{b.offset()} - a.offset();
  const DimNode* node = difference.node();
  if (node != nullptr && node->arena->knowledge().knows_divisibility() && FitsInt64(right) &&
      !IsOutOfReach(*node, right)) {
    const PolynomialFraction cleared = ClearExactQuotients(difference);
    const Dim numerator = cleared.denominator == 1 ? Dim() : Normalize(cleared.numerator);
    if (numerator.known()) return CompareWithNumber(kind, numerator, right * cleared.denominator);
  }
  return CompareWithNumber(kind, difference, right);
}

}  // namespace

Cond MakeComparison(CondKind kind, Dim a, Dim b) {
  if (!a.known() || !b.known()) return {};
  if (a.node() == b.node()) return Cond(Satisfies(kind, a.offset(), b.offset()));
  return ArenaOf(a, b).Memoize(kind, a, b,
                               [&](Dim x, Dim y) { return CompareSimplified(kind, x, y); });
}

Cond MakeJunction(CondKind kind, std::span<const Cond> parts) {
  const Cond neutral(kind == CondKind::kAnd);
  const Cond decisive(kind != CondKind::kAnd);
  CondParts nodes;
  bool all_known = true;
  for (const Cond given : parts) {
    const Cond part = Simplify(given);
    if (part == decisive) return decisive;
    all_known &= part.known();
    if (part.node() == nullptr) continue;
    if (part.node()->kind == kind) {
      nodes.insert(nodes.end(), part.node()->parts.begin(), part.node()->parts.end());
    } else {
      nodes.push_back(part.node());
    }
  }
  if (!all_known) return {};
  std::ranges::sort(nodes, kInOrder);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  if (nodes.empty()) return neutral;
  if (nodes.size() == 1) return Cond(nodes[0]);
  DimArena& arena = *nodes[0]->arena;
  return InternDecided(arena, {.kind = kind, .parts = std::move(nodes)});
}

Cond Eq(Dim a, Dim b) { return MakeComparison(CondKind::kEq, a, b); }
Cond Ne(Dim a, Dim b) { return MakeComparison(CondKind::kNe, a, b); }
Cond Le(Dim a, Dim b) { return MakeComparison(CondKind::kLe, a, b); }
Cond Ge(Dim a, Dim b) { return MakeComparison(CondKind::kGe, a, b); }
Cond Lt(Dim a, Dim b) { return Gt(b, a); }

Cond Gt(Dim a, Dim b) {
  if (a.known() && b.known() && a.node() == b.node()) return Cond(a.offset() > b.offset());
  return b.offset() == kNoUpperEnd ? Ge(a - 1, b) : Ge(a, b + 1);
}

Cond And(Cond a, Cond b) { return MakeJunction(CondKind::kAnd, std::array{a, b}); }
Cond Or(Cond a, Cond b) { return MakeJunction(CondKind::kOr, std::array{a, b}); }

Cond Not(Cond a) {
  const CondNode* node = a.node();
  if (node == nullptr) return a.known() ? Cond(a.is_false()) : a;
  switch (node->kind) {
    case CondKind::kEq:
      return Ne(node->left_dim(), node->right);
    case CondKind::kNe:
      return Eq(node->left_dim(), node->right);
    case CondKind::kLe:
      return Gt(node->left_dim(), node->right);
    case CondKind::kGe:
      return Lt(node->left_dim(), node->right);
    default:
      break;
  }
  std::vector<Cond> parts;
  parts.reserve(node->parts.size());
  for (const CondNode* part : node->parts) parts.push_back(Not(Cond(part)));
  return MakeJunction(node->kind == CondKind::kAnd ? CondKind::kOr : CondKind::kAnd, parts);
}

Truth Prove(Cond condition) {
  condition = Simplify(condition);
  if (condition.is_true()) return Truth::kYes;
  return condition.is_false() ? Truth::kNo : Truth::kUnknown;
}

}  // namespace bbc::core
