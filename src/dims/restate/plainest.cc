#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "dims/env.h"
#include "dims/expr/arena.h"
#include "dims/expr/node.h"
#include "dims/expr/polynomial.h"
#include "dims/prove/bounds.h"
#include "dims/prove/learn.h"
#include "dims/restate/describe.h"
#include "dims/simplify/condition.h"

namespace bbc::core {
namespace {

// Each level of splitting on a choice examines up to four cases.
constexpr int kMaxChoiceSplits = 3;
// Parts are compared with one another only in junctions up to this size.
constexpr std::size_t kMaxComparedParts = 12;
// Each way to factor the area of a window is tried.
constexpr std::int64_t kMaxWindowArea = 4096;

Cond MakePlain(Cond condition, int splits);

Cond PlainWhere(Cond guard, const CondNode& condition, int splits) {
  Knowledge& knowledge = condition.arena->knowledge();
  knowledge.Push();
  LearnCondition(guard);
  const Cond plain = MakePlain(Cond(&condition), splits);
  knowledge.Pop();
  return plain;
}

Cond SplitOnGuard(Cond guard, const CondNode& condition, int splits) {
  if (guard.node() == nullptr) return {};
  const Cond otherwise = Not(guard);
  const Cond yes = PlainWhere(guard, condition, splits);
  const Cond no = PlainWhere(otherwise, condition, splits);
  if (yes == no) return yes;
  if (yes.is_true()) return Or(guard, no);
  if (no.is_true()) return Or(otherwise, yes);
  return Or(And(guard, yes), And(otherwise, no));
}

// Conditions under which a min, max or broadcast is one known operand, and otherwise is not.
std::vector<Cond> GuardsOf(const Atom& choice) {
  const Dim a = choice.operands[0];
  const Dim b = choice.operands[1];
  if (choice.kind == AtomKind::kBroadcast) return {Eq(a, 1)};
  // A tie may go to either case, and one way is often much the plainer.
  return {Le(a, b), Ge(a, b)};
}

// The condition by cases on which operand its innermost choice takes, if that is no longer.
std::optional<Cond> RemoveChoice(const CondNode& condition, int splits) {
  const Atom* choice = nullptr;
  ForEachAtom(condition, [&](const Atom& atom) {
    const bool chooses = atom.is_extremum() || atom.kind == AtomKind::kBroadcast;
    if (choice == nullptr && chooses) choice = &atom;
  });
  if (choice == nullptr || splits == 0 || condition.outline.partial) return std::nullopt;
  std::optional<Cond> best;
  for (const Cond guard : GuardsOf(*choice)) {
    const Cond split = MakePlain(SplitOnGuard(guard, condition, splits - 1), 0);
    const int limit = best ? SizeOf(*best) - 1 : condition.outline.size;
    if (split.known() && SizeOf(split) <= limit) best = split;
  }
  return best;
}

// A bound on a min or max, as bounds on all its operands or on any.
std::optional<Cond> DistributeBound(const CondNode& bound, int splits) {
  if ((bound.kind != CondKind::kLe && bound.kind != CondKind::kGe) || splits == 0) {
    return std::nullopt;
  }
  for (const Term& term : bound.left->terms) {
    const Atom* atom = term.sole_factor();
    if (atom == nullptr || !atom->is_extremum()) continue;
    const Dim rest = InternAsWritten(Polynomial(bound.left_dim()).Add(Polynomial(term), -1));
    std::vector<Cond> parts;
    for (const Dim operand : atom->operands) {
      parts.push_back(MakeComparison(bound.kind, rest + (operand * term.coefficient), bound.right));
    }
    const bool takes_least = (atom->kind == AtomKind::kMin) == (term.coefficient > 0);
    const bool all = takes_least == (bound.kind == CondKind::kGe);
    const Cond plain =
        MakePlain(MakeJunction(all ? CondKind::kAnd : CondKind::kOr, parts), splits - 1);
    if (SizeOf(plain) <= 2 * bound.outline.size) return plain;
    break;
  }
  return std::nullopt;
}

void DropRedundantParts(CondKind kind, std::vector<Cond>& parts) {
  if (parts.size() > kMaxComparedParts) return;
  std::ranges::stable_sort(parts, {}, [](Cond part) { return -SizeOf(part); });
  for (Cond& part : parts) {
    const Cond examined = part;
    part = Cond(kind == CondKind::kAnd);
    const Cond others = MakeJunction(kind, parts);
    const Cond implied =
        kind == CondKind::kAnd ? Or(Not(others), examined) : Or(Not(examined), others);
    if (!implied.is_true()) part = examined;
  }
}

// `a or (not a and b)` is `a or b`, and likewise with the two kinds exchanged.
Cond WithoutNegatedSiblings(Cond part, std::span<const Cond> siblings) {
  if (part.node()->is_comparison()) return part;
  std::vector<Cond> kept;
  for (const CondNode* inner : part.node()->parts) {
    if (!inner->is_comparison() || std::ranges::count(siblings, Not(Cond(inner))) == 0) {
      kept.emplace_back(inner);
    }
  }
  return MakeJunction(part.node()->kind, kept);
}

Cond PlainJunction(const CondNode& junction, int splits) {
  // Parts on the same sole symbol are described together.
  std::vector<Cond> parts;
  for (const CondNode* part : junction.parts) {
    const Atom* symbol = junction.outline.several_symbols ? part->outline.sole_symbol() : nullptr;
    const auto group = std::ranges::find_if(parts, [&](Cond other) {
      return symbol != nullptr && other.node() != nullptr &&
             other.node()->outline.sole_symbol() == symbol;
    });
    if (group == parts.end()) {
      parts.emplace_back(part);
    } else {
      *group = MakeJunction(junction.kind, std::vector{*group, Cond(part)});
    }
  }
  for (Cond& part : parts) part = MakePlain(part, splits);
  for (Cond& part : parts) {
    if (part.node() != nullptr && part.node()->kind != junction.kind)
      part = WithoutNegatedSiblings(part, parts);
  }
  DropRedundantParts(junction.kind, parts);
  return MakeJunction(junction.kind, parts);
}

// `a*b == 4*c*d` needs `a == 2*c` and `b == 2*d` if neither side can make up for the other, as
// where an image is cut into windows.
std::optional<Cond> SplitEqualAreas(const CondNode& equality) {
  if (equality.kind != CondKind::kEq || equality.right != 0 || equality.left->terms.size() != 2) {
    return std::nullopt;
  }
  const auto& terms = equality.left->terms;
  const bool first_is_whole = terms[0].coefficient == 1;
  const Term& whole = terms[first_is_whole ? 0 : 1];
  const Term& windows = terms[first_is_whole ? 1 : 0];
  const std::int64_t area = first_is_whole ? -windows.coefficient : windows.coefficient;
  const auto is_area = [](const Term& term) {
    return term.factors.size() == 2 && std::ranges::all_of(term.factors, [](const Atom* side) {
             return RangeOf(side->dim()).low >= 1;
           });
  };
  if (whole.coefficient != (first_is_whole ? 1 : -1) || area > kMaxWindowArea || !is_area(whole) ||
      !is_area(windows)) {
    return std::nullopt;
  }
  const bool aligned = whole.factors[0]->outline.symbol == windows.factors[0]->outline.symbol;
  for (std::int64_t height = 1; height <= area; ++height) {
    if (area % height != 0) continue;
    const Dim rows = whole.factors[0]->dim() - (windows.factors[aligned ? 0 : 1]->dim() * height);
    const Dim columns =
        whole.factors[1]->dim() - (windows.factors[aligned ? 1 : 0]->dim() * (area / height));
    if (And(Le(rows, 0), Le(columns, 0)).is_true() || And(Ge(rows, 0), Ge(columns, 0)).is_true()) {
      return MakePlain(And(Eq(rows, 0), Eq(columns, 0)), 0);
    }
  }
  return std::nullopt;
}

// A product of sizes is 1 only if each is.
Cond PlainComparison(const CondNode& comparison) {
  const auto& terms = comparison.left->terms;
  const Monomial& factors = terms[0].factors;
  const auto is_size = [](const Atom* atom) { return RangeOf(atom->dim()).low >= 0; };
  if (comparison.kind != CondKind::kEq || comparison.right != 1 || terms.size() != 1 ||
      factors.size() == 1 || !std::ranges::all_of(factors, is_size)) {
    return Cond(&comparison);
  }
  Cond all(true);
  for (const Atom* atom : factors) all = And(all, MakePlain(Eq(atom->dim(), 1), 0));
  return all;
}

Cond MakePlain(Cond condition, int splits) {
  condition = Simplify(condition);
  const CondNode* node = condition.node();
  if (node == nullptr || node->outline.tangled || node->arena->effort().spent()) return condition;
  std::optional<Cond> plain;
  if (node->outline.sole_symbol() != nullptr) plain = DescribeSoleSymbol(*node);
  if (!plain) plain = SplitEqualAreas(*node);
  if (!plain) plain = DistributeBound(*node, splits);
  if (!plain && node->kind != CondKind::kAnd) plain = RemoveChoice(*node, splits);
  if (!plain) plain = node->is_comparison() ? PlainComparison(*node) : PlainJunction(*node, splits);
  return plain->known() ? *plain : condition;
}

}  // namespace

std::vector<Cond> PlainestForm(Cond condition) {
  const Cond plain = MakePlain(condition, kMaxChoiceSplits);
  // Finding the form may have taken more than a proof can retrace, so the link is kept.
  if (const CondNode* node = condition.node(); node != nullptr && plain != condition) {
    Knowledge& knowledge = node->arena->knowledge();
    if (plain.is_true() && !Simplify(condition).is_true()) knowledge.MarkTrue(node);
    if (plain.node() != nullptr) knowledge.SetEquivalent(node, plain.node());
  }
  if (plain.is_true()) return {};
  if (plain.node() == nullptr || plain.node()->kind != CondKind::kAnd) return {plain};
  std::vector<Cond> parts;
  for (const CondNode* part : plain.node()->parts) parts.emplace_back(part);
  return parts;
}

}  // namespace bbc::core
