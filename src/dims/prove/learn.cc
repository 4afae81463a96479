#include "dims/prove/learn.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

#include "dims/expr/arena.h"
#include "dims/expr/polynomial.h"
#include "dims/prove/bounds.h"
#include "dims/prove/sweep.h"
#include "dims/simplify/rewrite.h"

namespace bbc::core {
namespace {

// Bounds the recursion that looks a symbol up. Past it an equality is kept as a plain fact.
constexpr int kMaxDefinitionChain = 16;

// Learning one thing can bring up others, which wait in a list.
class Learner {
 public:
  explicit Learner(DimArena& arena) : arena_(arena), knowledge_(arena.knowledge()) {}

  void Run(Cond condition) {
    pending_ = {condition};
    std::size_t next = 0;
    while (next < pending_.size()) {
      const Cond given = pending_[next++];
      if (const CondNode* node = Simplify(given).node()) Record(*node);
      if (given.node() != nullptr) knowledge_.MarkTrue(given.node());
    }
  }

 private:
  void Record(const CondNode& condition) {
    if (condition.kind == CondKind::kAnd) {
      for (const CondNode* part : condition.parts) pending_.emplace_back(part);
      return;
    }
    if (condition.kind == CondKind::kEq && DefineASymbol(condition)) return;
    const bool is_bound = condition.kind == CondKind::kLe || condition.kind == CondKind::kGe;
    if (!condition.outline.tangled && (!is_bound || !condition.left->is_symbol())) {
      if (condition.outline.sole_symbol() != nullptr) NarrowSoleSymbol(condition);
      for (const SymbolId id : SymbolsOf(Cond(&condition))) knowledge_.AddFact(id, &condition);
    }
    if (is_bound || condition.kind == CondKind::kEq) {
      IntRange range = IntRange::Only(condition.right);
      if (condition.kind == CondKind::kLe) range.low = kNoLowerEnd;
      if (condition.kind == CondKind::kGe) range.high = kNoUpperEnd;
      Narrow(condition.left, {.range = range});
    }
    if (condition.kind == CondKind::kEq) LearnDivisibility(condition);
    knowledge_.MarkTrue(&condition);
    if (is_bound && condition.left->is_symbol()) DropExcludedCases(condition.outline.symbol->id);
  }

  // After `B >= 1`, the fact `S <= T or B == 0` says that `S <= T`.
  void DropExcludedCases(SymbolId symbol) {
    if (arena_.effort().spent()) return;
    for (const CondNode* fact : knowledge_.FactsAbout(symbol)) {
      if (fact->kind != CondKind::kOr || !fact->outline.several_symbols) continue;
      const Cond rest = RebuildCondition(*fact);
      if (SizeOf(rest) < fact->outline.size) pending_.push_back(rest);
    }
  }

  void Narrow(const DimNode* primitive, const NodeKnowledge& more) {
    const NodeKnowledge old = knowledge_.About(primitive);
    knowledge_.Set(primitive, {.range = Intersect(old.range, more.range),
                               .residue = Intersect(old.residue, more.residue),
                               .exact_quotient = old.exact_quotient || more.exact_quotient});
  }

  // Gives the symbol the range and residue of the values at which the condition holds.
  void NarrowSoleSymbol(const CondNode& condition) {
    const Sweep sweep = SweepSoleSymbol(condition, /*stop_when_mixed=*/false);
    if (!sweep.complete || condition.outline.partial) return;
    std::optional<NodeKnowledge> hull;
    for (const SweepRun& run : sweep.runs) {
      if (!run.holds) continue;
      const IntRange range = {.low = run.first, .high = run.last};
      const Residue residue = Residue::Of(range.is_point() ? 0 : sweep.period, run.first);
      hull = {.range = hull ? Hull(hull->range, range) : range,
              .residue = hull ? Hull(hull->residue, residue) : residue};
    }
    if (!hull) return;
    const Atom& symbol = *condition.outline.symbol;
    if (hull->range.is_point()) {
      Define(symbol, hull->range.low);
    } else {
      Narrow(symbol.node, *hull);
    }
  }

  // In `rest + k*(x//k) == 0`, k divides the rest.
  void LearnDivisibility(const CondNode& equality) {
    const Polynomial excess = Polynomial(equality.left_dim()).Add(equality.right, -1);
    for (const Term& term : equality.left->terms) {
      for (const Atom* atom : term.factors) {
        if (atom->kind != AtomKind::kQuotient) continue;
        if (!atom->constant_divisor()) {
          LearnExactQuotient(excess, *atom);
          continue;
        }
        const Dim rest = InternAsWritten(Polynomial(excess).Add(Polynomial(term), -1));
        if (rest.node() == nullptr) continue;
        const Residue residue = Residue::Of(term.coefficient, -Wide{rest.offset()});
        Narrow(rest.node()->primitive, {.residue = DivideResidue(residue, rest.node()->scale)});
      }
    }
  }

  void LearnExactQuotient(const Polynomial& zero, const Atom& quotient) {
    const Polynomial remainder = (Polynomial(quotient.operands[1]) * Polynomial(quotient.dim()))
                                     .Add(quotient.operands[0], -1);
    if (remainder.DivideExactly(zero)) Narrow(quotient.node, {.exact_quotient = true});
  }

  // What the equality makes of the symbol that is `term`; unknown if it does not define it.
  Dim DefinitionBy(const CondNode& equality, const Term& term) {
    const Atom* symbol = term.sole_factor();
    if (symbol == nullptr || !symbol->id || Magnitude(term.coefficient) != 1) return {};
    const Definition old = knowledge_.DefinitionOf(symbol->id);
    const Dim value = InternAsWritten(Polynomial(equality.right)
                                          .Add(equality.left_dim(), -1)
                                          .Add(Polynomial(term))
                                          .Scaled(term.coefficient));
    if (old.value.known() || StageOf(value) > symbol->outline.stage) return {};
    if (value.node() == nullptr) return value;
    if (old.chain >= kMaxDefinitionChain || value.node()->outline.partial) return {};
    const bool circular = std::ranges::any_of(SymbolsOf(value), [&](SymbolId id) {
      return id == symbol->id || knowledge_.DefinitionOf(id).value.known();
    });
    return circular ? Dim() : value;
  }

  // Prefers a definition without subtraction, `total = past + new`, then the latest symbol.
  bool DefineASymbol(const CondNode& equality) {
    std::optional<std::tuple<bool, bool, SymbolId>> best_rank;
    Dim best_value;
    for (const Term& term : equality.left->terms) {
      const Dim value = DefinitionBy(equality, term);
      if (!value.known()) continue;
      const bool adds =
          value.node() == nullptr ||
          std::ranges::all_of(value.node()->terms, [](const Term& t) { return t.coefficient > 0; });
      const std::tuple rank(adds, value.offset() >= 0, term.factors[0]->id);
      if (!best_rank || rank > *best_rank) {
        best_rank = rank;
        best_value = value;
      }
    }
    if (best_rank) Define(arena_.symbol_atom(std::get<SymbolId>(*best_rank)), best_value);
    return best_rank.has_value();
  }

  // What was known about the symbol is learned again about its value.
  void Define(const Atom& symbol, Dim value) {
    const IntRange range = RangeOf(symbol.dim());
    const int chain = knowledge_.DefinitionOf(symbol.id).chain;
    knowledge_.Set(symbol.id, {.value = value, .chain = chain});
    for (const SymbolId id : SymbolsOf(value)) {
      if (knowledge_.DefinitionOf(id).chain <= chain) knowledge_.Set(id, {.chain = chain + 1});
    }
    const Symbol& declared = arena_.symbol(symbol.id);
    if (range.has_low()) pending_.push_back(Ge(value, range.low));
    if (range.has_high()) pending_.push_back(Le(value, range.high));
    pending_.push_back(Ge(value, declared.min));
    pending_.push_back(Le(value, declared.max));
    for (const CondNode* fact : knowledge_.FactsAbout(symbol.id)) {
      pending_.push_back(RebuildCondition(*fact));
    }
  }

  DimArena& arena_;
  Knowledge& knowledge_;
  std::vector<Cond> pending_;
};

}  // namespace

void LearnCondition(Cond condition) {
  if (condition.node() != nullptr) Learner(*condition.node()->arena).Run(condition);
}

}  // namespace bbc::core
