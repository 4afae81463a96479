// The operators that choose one of their operands: min, max, broadcast and select.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

#include "dims/dim.h"
#include "dims/expr/arena.h"
#include "dims/expr/node.h"

namespace bbc::core {
namespace {

// Each operand is compared with each other one.
constexpr std::size_t kMaxChoiceOperands = 8;

// Whether the extremum of the two is always `a`.
bool Dominates(AtomKind kind, Dim a, Dim b) {
  return (kind == AtomKind::kMin ? Le(a, b) : Ge(a, b)).is_true();
}

// Of two dims that may be equal, the one to keep: the one known earlier, then the shorter.
bool IsPlainer(Dim a, Dim b) {
  const std::pair left(StageOf(a), SizeOf(a));
  const std::pair right(StageOf(b), SizeOf(b));
  return left != right ? left < right : Order(a, b) < 0;
}

// Dims whose extremum is `dim`: those of `min(a, b) + 1` are `a + 1` and `b + 1`.
DimOperands ExtremumOperands(AtomKind kind, Dim dim) {
  const DimNode* node = dim.node();
  const Atom* atom = node == nullptr ? nullptr : node->primitive->atom();
  if (atom == nullptr || atom->kind != (node->scale > 0 ? kind : DualExtremum(kind))) return {dim};
  DimOperands operands;
  for (const Dim operand : atom->operands) {
    operands.push_back((operand * node->scale) + dim.offset());
  }
  return std::ranges::all_of(operands, &Dim::known) ? operands : DimOperands{dim};
}

// Stored with no offset in the first operand, and as the dual if all operands are negated.
Dim InternExtremum(AtomKind kind, DimOperands operands) {
  if (operands.size() == 1) return operands[0];
  if (operands.size() > kMaxChoiceOperands) return {};
  const bool negate = std::ranges::all_of(
      operands, [](Dim operand) { return operand.node() == nullptr || IsNegated(operand); });
  if (negate) {
    for (Dim& operand : operands) operand = -operand;
  }
  std::ranges::sort(operands, kInOrder);
  if (operands[0].node() == nullptr) return {};
  const std::int64_t shift = operands[0].offset();
  for (Dim& operand : operands) operand = operand - shift;
  DimArena& arena = *operands[0].node()->arena;
  const Dim dim = arena.InternAtom(negate ? DualExtremum(kind) : kind, std::move(operands)) + shift;
  return negate ? -dim : dim;
}

Dim ExtremumSimplified(AtomKind kind, Dim a, Dim b) {
  if (IsPlainer(b, a)) std::swap(a, b);
  if (Dominates(kind, a, b)) return a;
  if (Dominates(kind, b, a)) return b;
  DimOperands kept = ExtremumOperands(kind, a);
  for (const Dim next : ExtremumOperands(kind, b)) {
    if (std::ranges::any_of(kept, [&](Dim old) { return Dominates(kind, old, next); })) continue;
    const auto beaten = [&](Dim old) { return Dominates(kind, next, old); };
    kept.erase(std::ranges::remove_if(kept, beaten).begin(), kept.end());
    kept.push_back(next);
  }
  return InternExtremum(kind, std::move(kept));
}

Dim Extremum(AtomKind kind, Dim a, Dim b) {
  if (!a.known() || !b.known()) return {};
  const bool is_min = kind == AtomKind::kMin;
  if (a.node() == b.node()) return (a.offset() < b.offset()) == is_min ? a : b;
  return ArenaOf(a, b).Memoize(is_min ? DimOperation::kMin : DimOperation::kMax, a, b,
                               [&](Dim x, Dim y) { return ExtremumSimplified(kind, x, y); });
}

DimOperands BroadcastOperands(Dim dim) {
  const Atom* atom = dim.node() != nullptr && dim.offset() == 0 ? dim.node()->atom() : nullptr;
  return atom != nullptr && atom->kind == AtomKind::kBroadcast ? atom->operands : DimOperands{dim};
}

// Whether `b` has already been broadcast into `a`.
bool AbsorbsInBroadcast(Dim a, Dim b) {
  return std::ranges::includes(BroadcastOperands(a), BroadcastOperands(b), kInOrder);
}

Dim BroadcastSimplified(Dim a, Dim b) {
  if (AbsorbsInBroadcast(a, b)) return a;
  if (AbsorbsInBroadcast(b, a)) return b;
  if (IsPlainer(b, a)) std::swap(a, b);
  // An operand is the result unless it is 1 and the other is not.
  if (Or(Ne(a, 1), Eq(b, 1)).is_true()) return a;
  if (Or(Ne(b, 1), Eq(a, 1)).is_true()) return b;
  DimOperands operands;
  std::ranges::set_union(BroadcastOperands(a), BroadcastOperands(b), std::back_inserter(operands),
                         kInOrder);
  if (operands.size() > kMaxChoiceOperands) return {};
  if (a == 1) return b;
  return ArenaOf(a, b).InternAtom(AtomKind::kBroadcast, std::move(operands));
}

// 1 where the condition holds, and 0 elsewhere.
Dim Indicator(const CondNode& condition) {
  if (!condition.is_comparison()) {
    const bool all = condition.kind == CondKind::kAnd;
    Dim result = all ? 1 : 0;
    for (const CondNode* part : condition.parts) {
      result = Extremum(all ? AtomKind::kMin : AtomKind::kMax, result, Indicator(*part));
    }
    return result;
  }
  const Dim excess = condition.left_dim() - condition.right;
  if (condition.kind == CondKind::kGe) return Min(Max(excess + 1, 0), 1);
  if (condition.kind == CondKind::kLe) return 1 - Min(Max(excess, 0), 1);
  const Dim differs = Min(Max(excess, -excess), 1);
  return condition.kind == CondKind::kNe ? differs : 1 - differs;
}

// One of the two, or their least or greatest, if that is what the condition selects.
Dim PlainSelection(Cond condition, Dim if_true, Dim if_false) {
  const auto when_true = [&](Cond claim) { return Or(Not(condition), claim).is_true(); };
  const auto when_false = [&](Cond claim) { return Or(condition, claim).is_true(); };
  if (!HasPrecondition(if_false) && when_true(Eq(if_true, if_false))) return if_false;
  if (!HasPrecondition(if_true) && when_false(Eq(if_true, if_false))) return if_true;
  if (HasPrecondition(if_true) || HasPrecondition(if_false)) return {};
  const Cond less = Le(if_true, if_false);
  const Cond greater = Ge(if_true, if_false);
  if (when_true(less) && when_false(greater)) return Min(if_true, if_false);
  if (when_true(greater) && when_false(less)) return Max(if_true, if_false);
  return {};
}

}  // namespace

Dim Min(Dim a, Dim b) { return Extremum(AtomKind::kMin, a, b); }
Dim Max(Dim a, Dim b) { return Extremum(AtomKind::kMax, a, b); }

Dim Broadcast(Dim a, Dim b) {
  if (!a.known() || !b.known()) return {};
  if (a == 1) return b;
  if (b == 1 || a == b || a.node() == nullptr) return a;
  if (b.node() == nullptr) return b;
  return ArenaOf(a).Memoize(DimOperation::kBroadcast, a, b, BroadcastSimplified);
}

Cond CanBroadcast(Dim a, Dim b) {
  if (a == 1 || b == 1) return Cond(true);
  if (!a.known() || !b.known()) return {};
  if (a == b || (a.node() == nullptr && b.node() == nullptr)) return Cond(a == b);
  return ArenaOf(a, b).Memoize(CondKind::kOr, a, b, [](Dim x, Dim y) {
    if (AbsorbsInBroadcast(x, y) || AbsorbsInBroadcast(y, x)) return Cond(true);
    return Or(Eq(x, y), Or(Eq(x, 1), Eq(y, 1)));
  });
}

bool HasPrecondition(Dim dim) {
  return dim.node() != nullptr && (dim.node()->outline.partial || dim.node()->outline.broadcasts);
}

Dim Select(Cond condition, Dim if_true, Dim if_false) {
  condition = Simplify(condition);
  if (condition.is_true() || if_true == if_false) return if_true;
  if (condition.is_false()) return if_false;
  if (!condition.known() || !if_true.known() || !if_false.known()) return {};
  if (const Dim plain = PlainSelection(condition, if_true, if_false); plain.known()) return plain;
  // The formula below evaluates both sides, and one may be guarded against dividing by zero.
  const auto partial = [](Dim dim) { return dim.node() != nullptr && dim.node()->outline.partial; };
  if (condition.node()->outline.partial || partial(if_true) || partial(if_false)) return {};
  return if_false + (Indicator(*condition.node()) * (if_true - if_false));
}

}  // namespace bbc::core
