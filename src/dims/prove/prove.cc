#include "dims/prove/prove.h"

#include <algorithm>
#include <optional>

#include "dims/expr/arena.h"
#include "dims/prove/bounds.h"
#include "dims/prove/premises.h"
#include "dims/prove/refute.h"
#include "dims/prove/sweep.h"

namespace bbc::core {
namespace {

// Whether something is known about the symbol beyond its range, or if `others_only`, something
// that ties it to other symbols.
bool IsConstrained(const Atom& atom, bool others_only) {
  DimArena& arena = ArenaOf(atom);
  const Symbol& symbol = arena.symbol(atom.id);
  return symbol.min.node() != nullptr || symbol.max.node() != nullptr ||
         std::ranges::any_of(arena.knowledge().FactsAbout(atom.id), [&](const CondNode* fact) {
           return !others_only || fact->outline.several_symbols;
         });
}

// Ranges are exact for a sum of free symbols.
bool IsSumOfFreeSymbols(const DimNode& node) {
  return std::ranges::all_of(node.terms, [](const Term& term) {
    const Atom* atom = term.sole_factor();
    return atom != nullptr && atom->kind == AtomKind::kSymbol &&
           !IsConstrained(*atom, /*others_only=*/false);
  });
}

// Nothing if another method may do better.
std::optional<Truth> DecideBySweep(const CondNode& condition) {
  const Atom* symbol = condition.outline.sole_symbol();
  if (symbol == nullptr) return std::nullopt;
  const Sweep sweep = SweepSoleSymbol(condition, /*stop_when_mixed=*/true);
  if (sweep.Has(true) && sweep.Has(false)) {
    if (IsConstrained(*symbol, /*others_only=*/true)) return std::nullopt;
    return Truth::kUnknown;
  }
  if (!sweep.complete || sweep.runs.empty()) return std::nullopt;
  return sweep.Has(true) ? Truth::kYes : Truth::kNo;
}

}  // namespace

Truth Decide(const CondNode& condition) {
  if (condition.arena->knowledge().Holds(&condition)) return Truth::kYes;
  if (condition.is_comparison() && IsSumOfFreeSymbols(*condition.left)) return Truth::kUnknown;
  if ((condition.kind == CondKind::kEq || condition.kind == CondKind::kNe) &&
      !ResidueOf(condition.left_dim()).Admits(condition.right)) {
    return condition.kind == CondKind::kNe ? Truth::kYes : Truth::kNo;
  }
  if (condition.outline.tangled || condition.arena->effort().spent()) return Truth::kUnknown;
  if (const std::optional<Truth> truth = DecideBySweep(condition)) return *truth;
  const Premises premises = PremisesOf(condition);
  const Outcomes seen = SampleOutcomes(condition, premises);
  // A conjunction could only be proved, and a disjunction refuted, part by part.
  const bool may_prove = !seen.can_fail && condition.kind != CondKind::kAnd;
  const bool may_refute = !seen.can_hold && condition.kind != CondKind::kOr;
  if (may_prove && Refute(condition, false, premises.facts)) return Truth::kYes;
  if (may_refute && Refute(condition, true, premises.facts)) return Truth::kNo;
  return Truth::kUnknown;
}

}  // namespace bbc::core
