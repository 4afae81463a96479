#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "base/checked.h"
#include "dims/env.h"
#include "dims/expr/integers.h"
#include "dims/expr/node.h"

namespace bbc::core {
namespace {

std::optional<std::int64_t> ApplyToNumbers(AtomKind kind, std::int64_t a, std::int64_t b) {
  switch (kind) {
    case AtomKind::kQuotient:
      if (b == 0 || (a == kNoLowerEnd && b == -1)) return std::nullopt;
      return static_cast<std::int64_t>(FloorQuotient(a, b));
    case AtomKind::kMin:
      return std::min(a, b);
    case AtomKind::kMax:
      return std::max(a, b);
    default:
      return a == 1 ? b : a;
  }
}

std::optional<std::int64_t> EvaluateAtom(const Atom& atom, SymbolValues values) {
  if (atom.kind == AtomKind::kSymbol) return values(atom.id);
  std::optional<std::int64_t> result = Evaluate(atom.operands[0], values);
  for (const Dim operand : std::span(atom.operands).subspan(1)) {
    const std::optional<std::int64_t> next = Evaluate(operand, values);
    if (!result || !next) return std::nullopt;
    result = ApplyToNumbers(atom.kind, *result, *next);
  }
  return result;
}

std::optional<std::int64_t> EvaluateTerm(const Term& term, SymbolValues values) {
  std::optional<std::int64_t> product = term.coefficient;
  for (const Atom* atom : term.factors) {
    const std::optional<std::int64_t> factor = EvaluateAtom(*atom, values);
    if (!product || !factor) return std::nullopt;
    product = CheckedMul(*product, *factor);
  }
  return product;
}

}  // namespace

std::optional<std::int64_t> Evaluate(Dim dim, SymbolValues values) {
  if (dim.node() == nullptr) return dim.constant();
  Wide sum = dim.offset();
  for (const Term& term : dim.node()->terms) {
    const std::optional<std::int64_t> value = EvaluateTerm(term, values);
    if (!value) return std::nullopt;
    sum += *value;
  }
  return FitsInt64(sum) ? std::optional(static_cast<std::int64_t>(sum)) : std::nullopt;
}

bool Overflows(Dim dim, SymbolValues values) {
  if (!dim.known() || Evaluate(dim, values)) return false;
  bool undefined = false;
  ForEachAtom(dim, [&](const Atom& atom) {
    undefined |= atom.kind == AtomKind::kSymbol && !values(atom.id);
    undefined |= atom.kind == AtomKind::kQuotient && Evaluate(atom.operands[1], values) == 0;
  });
  return !undefined;
}

// One part can decide a junction although another has no value.
std::optional<bool> Evaluate(Cond condition, SymbolValues values) {
  const CondNode* node = condition.node();
  if (node == nullptr) return condition.known() ? std::optional(condition.is_true()) : std::nullopt;
  if (node->is_comparison()) {
    const std::optional<std::int64_t> left = Evaluate(node->left_dim(), values);
    return left ? std::optional(Satisfies(node->kind, *left, node->right)) : std::nullopt;
  }
  const bool decisive = node->kind == CondKind::kOr;
  std::optional<bool> result = !decisive;
  for (const CondNode* part : node->parts) {
    const std::optional<bool> holds = Evaluate(Cond(part), values);
    if (holds == decisive) return decisive;
    if (!holds) result = std::nullopt;
  }
  return result;
}

}  // namespace bbc::core
