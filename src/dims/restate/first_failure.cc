#include "dims/first_failure.h"

#include <cstdint>

#include "dims/expr/arena.h"
#include "dims/expr/node.h"
#include "dims/expr/polynomial.h"

namespace bbc::core {
namespace {

Dim FirstFailureOfComparison(const CondNode& comparison, const Atom* symbol) {
  for (const Term& term : comparison.left->terms) {
    if (term.sole_factor() != symbol) continue;
    // It compares `slope * symbol` with `room`.
    const std::int64_t slope = term.coefficient;
    const Dim room = InternAsWritten(
        Polynomial(comparison.right).Add(comparison.left_dim(), -1).Add(Polynomial(term)));
    if (comparison.kind == CondKind::kNe) return FloorDiv(room, slope);
    if (comparison.kind == (slope > 0 ? CondKind::kLe : CondKind::kGe)) {
      return FloorDiv(room, slope) + 1;
    }
  }
  return {};
}

}  // namespace

Dim FirstFailure(Cond condition, Dim symbol) {
  const CondNode* node = condition.node();
  if (node == nullptr || node->kind == CondKind::kOr) return {};
  if (node->is_comparison()) return FirstFailureOfComparison(*node, symbol.node()->atom());
  Dim first;
  for (const CondNode* part : node->parts) {
    const Dim failure = FirstFailure(Cond(part), symbol);
    if (failure.known()) first = first.known() ? Min(first, failure) : failure;
  }
  return first;
}

}  // namespace bbc::core
