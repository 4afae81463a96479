// Rebuilding an expression from its leaves: Simplify and Substitute.

#include "dims/simplify/rewrite.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "dims/env.h"
#include "dims/expr/arena.h"
#include "dims/expr/polynomial.h"
#include "dims/prove/bounds.h"
#include "dims/simplify/arithmetic.h"
#include "dims/simplify/condition.h"

namespace bbc::core {
namespace {

using DimMapper = absl::FunctionRef<Dim(Dim)>;

Dim ApplyAtomKind(AtomKind kind, Dim a, Dim b) {
  switch (kind) {
    case AtomKind::kQuotient:
      return FloorDiv(a, b);
    case AtomKind::kMin:
      return Min(a, b);
    case AtomKind::kMax:
      return Max(a, b);
    default:
      return Broadcast(a, b);
  }
}

Dim MapOperands(const Atom& atom, DimMapper map) {
  Dim result = map(atom.operands[0]);
  for (const Dim operand : std::span(atom.operands).subspan(1)) {
    result = ApplyAtomKind(atom.kind, result, map(operand));
  }
  return result;
}

Dim MapAtoms(const DimNode& node, DimMapper map) {
  Polynomial sum;
  for (const Term& term : node.terms) {
    Polynomial product(map(term.factors[0]->dim()));
    for (const Atom* atom : std::span(term.factors).subspan(1)) {
      product = product * Polynomial(map(atom->dim()));
    }
    sum.Add(product, term.coefficient);
  }
  return Normalize(std::move(sum));
}

Cond MapCondition(const CondNode& condition, DimMapper map_dim,
                  absl::FunctionRef<Cond(Cond)> map_part) {
  if (condition.is_comparison()) {
    return MakeComparison(condition.kind, map_dim(condition.left_dim()), condition.right);
  }
  absl::InlinedVector<Cond, 4> parts;
  for (const CondNode* part : condition.parts) parts.push_back(map_part(Cond(part)));
  return MakeJunction(condition.kind, parts);
}

Dim SimplifyDim(Dim dim) { return Simplify(dim); }
Cond SimplifyCond(Cond condition) { return Simplify(condition); }

// Nothing has been learned of this operand that would settle a broadcast.
bool MayStillStretch(Dim operand) {
  const IntRange range = RangeOf(operand);
  return Simplify(operand) == operand && range.low <= 1 && range.high >= 1 && !range.is_point();
}

Dim RebuildNode(const DimNode& node) {
  const Atom* atom = node.atom();
  if (atom == nullptr) return MapAtoms(node, SimplifyDim);
  if (atom->kind == AtomKind::kBroadcast && atom->outline.tangled &&
      std::ranges::all_of(atom->operands, MayStillStretch)) {
    return atom->dim();
  }
  if (atom->kind != AtomKind::kSymbol) {
    return Normalize(Polynomial(MapOperands(*atom, SimplifyDim)));
  }
  const Dim value = node.arena->knowledge().DefinitionOf(atom->id).value;
  return value.known() ? Simplify(value) : Normalize(Polynomial(atom->dim()));
}

}  // namespace

// What cannot be rebuilt, for its size or a division by zero, stays as it was.
Dim Simplify(Dim dim) {
  const DimNode* node = dim.node();
  if (node == nullptr) return dim;
  const Epoch epoch = node->arena->epoch();
  if (node->simplified.epoch != epoch) {
    node->simplified = {epoch, Dim(node, 0)};
    if (const Dim rebuilt = RebuildNode(*node); rebuilt.known()) node->simplified.value = rebuilt;
  }
  const Dim result = node->simplified.value + dim.offset();
  return result.known() ? result : dim;
}

Cond Simplify(Cond condition) {
  const CondNode* node = condition.node();
  if (node == nullptr) return condition;
  const Epoch epoch = node->arena->epoch();
  if (node->simplified.epoch != epoch) {
    const Cond rebuilt =
        node->arena->knowledge().Holds(node) ? Cond(true) : RebuildCondition(*node);
    node->simplified = {epoch, rebuilt.known() ? rebuilt : condition};
  }
  return node->simplified.value;
}

Cond RebuildCondition(const CondNode& condition) {
  return MapCondition(condition, SimplifyDim, SimplifyCond);
}

// The source is only read, so it may belong to another DimEnv if all its symbols are replaced.
Dim Substitute(Dim dim, Replacement replacement) {
  const DimNode* node = dim.node();
  if (node == nullptr) return dim;
  const auto substitute = [&](Dim part) { return Substitute(part, replacement); };
  const Atom* atom = node->atom();
  if (atom == nullptr) return MapAtoms(*node, substitute) + dim.offset();
  if (atom->kind != AtomKind::kSymbol) return MapOperands(*atom, substitute) + dim.offset();
  return Simplify(replacement(atom->id).value_or(atom->dim())) + dim.offset();
}

Cond Substitute(Cond condition, Replacement replacement) {
  if (condition.node() == nullptr) return condition;
  return MapCondition(
      *condition.node(), [&](Dim dim) { return Substitute(dim, replacement); },
      [&](Cond part) { return Substitute(part, replacement); });
}

}  // namespace bbc::core
