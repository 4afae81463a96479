#include "dims/prove/premises.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dims/env.h"
#include "dims/expr/arena.h"
#include "dims/prove/bounds.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxPremiseFacts = 12;
constexpr std::size_t kMaxPremiseChoices = 6;
constexpr std::size_t kMaxPremiseSymbols = 24;

// All symbols take one of the first sizes, and then one symbol takes one of the second.
constexpr auto kCommonSamples = std::to_array<std::int64_t>({2, 1});
constexpr auto kLoneSamples = std::to_array<std::int64_t>({3, 1, 0, 10007});

template <typename T>
bool Lists(const std::vector<const T*>& list, const T* item) {
  return std::ranges::find(list, item) != list.end();
}

bool MentionsSymbol(const CondNode& condition, absl::FunctionRef<bool(const Atom&)> matches) {
  condition.arena->effort().Spend(condition.outline.size);
  bool found = false;
  ForEachAtom(condition, [&](const Atom& atom) { found = found || (atom.id && matches(atom)); });
  return found;
}

// Such a fact was learned again, in terms of what replaced the symbol.
bool IsSuperseded(const CondNode& fact) {
  return MentionsSymbol(fact, [&](const Atom& symbol) {
    return fact.arena->knowledge().DefinitionOf(symbol.id).value.known();
  });
}

// A disjunction says nothing about `symbols` if other symbols alone can make it true.
bool BearsOn(const CondNode& disjunction, const std::vector<const Atom*>& symbols) {
  return std::ranges::all_of(disjunction.parts, [&](const CondNode* part) {
    return MentionsSymbol(*part, [&](const Atom& symbol) { return Lists(symbols, &symbol); });
  });
}

class Sampler {
 public:
  Sampler(const CondNode& condition, const Premises& premises)
      : condition_(condition), premises_(premises), values_(premises.symbols.size()) {
    domains_.reserve(values_.size());
    for (const Atom* symbol : premises.symbols) {
      domains_.emplace_back(RangeOf(symbol->dim()), ResidueOf(symbol->dim()));
    }
  }

  Outcomes Run() {
    for (const std::int64_t common : kCommonSamples) {
      for (std::size_t i = 0; i < values_.size(); ++i) Place(i, common);
      if (Try()) return outcomes_;
      for (const std::int64_t lone : kLoneSamples) {
        for (std::size_t i = 0; i < std::min(premises_.own_symbols, kMaxPremiseSymbols); ++i) {
          Place(i, lone);
          if (Try()) return outcomes_;
          Place(i, common);
        }
      }
    }
    return outcomes_;
  }

 private:
  // At the nearest size that the symbol's range and residue allow.
  void Place(std::size_t index, std::int64_t value) {
    const auto& [range, residue] = domains_[index];
    Wide size = std::max(range.low, value);
    if (residue.modulus > 1) size += FloorRemainder(residue.remainder - size, residue.modulus);
    values_[index] = static_cast<std::int64_t>(std::min<Wide>(size, range.high));
  }

  std::optional<std::int64_t> ValueOf(SymbolId id) const {
    const auto found = std::ranges::find(premises_.symbols, id, &Atom::id);
    if (found == premises_.symbols.end()) return std::nullopt;
    return values_[static_cast<std::size_t>(found - premises_.symbols.begin())];
  }

  bool SatisfiesPremises(SymbolValues values) const {
    DimArena& arena = *condition_.arena;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const SymbolId id = premises_.symbols[i]->id;
      const auto value_of = [&](Dim dim) { return Evaluate(dim, values).value_or(values_[i]); };
      if (values_[i] < value_of(arena.symbol(id).min) ||
          values_[i] > value_of(arena.symbol(id).max) ||
          values_[i] != value_of(arena.knowledge().DefinitionOf(id).value)) {
        return false;
      }
    }
    return std::ranges::all_of(premises_.facts, [&](const CondNode* fact) {
      arena.effort().Spend(fact->outline.size);
      return Evaluate(Cond(fact), values) == true;
    });
  }

  // Tells whether both outcomes have now been seen.
  bool Try() {
    condition_.arena->effort().Spend(condition_.outline.size + std::ssize(values_));
    const auto values = [this](SymbolId id) { return ValueOf(id); };
    if (const std::optional<bool> holds = Evaluate(Cond(&condition_), values)) {
      bool& seen = *holds ? outcomes_.can_hold : outcomes_.can_fail;
      seen = seen || SatisfiesPremises(values);
    }
    return outcomes_.can_hold && outcomes_.can_fail;
  }

  const CondNode& condition_;
  const Premises& premises_;
  std::vector<std::int64_t> values_;
  std::vector<std::pair<IntRange, Residue>> domains_;
  Outcomes outcomes_;
};

}  // namespace

Premises PremisesOf(const CondNode& condition) {
  DimArena& arena = *condition.arena;
  Premises premises;
  const auto add_symbol = [&](const Atom& atom) {
    if (atom.id && !Lists(premises.symbols, &atom)) premises.symbols.push_back(&atom);
  };
  ForEachAtom(condition, add_symbol);
  premises.own_symbols = premises.symbols.size();
  std::vector<const CondNode*> choices;
  for (std::size_t next = 0; next < std::min(premises.symbols.size(), kMaxPremiseSymbols); ++next) {
    const SymbolId id = premises.symbols[next]->id;
    ForEachAtom(arena.symbol(id).min, add_symbol);
    ForEachAtom(arena.symbol(id).max, add_symbol);
    ForEachAtom(arena.knowledge().DefinitionOf(id).value, add_symbol);
    for (const CondNode* fact : arena.knowledge().FactsAbout(id)) {
      if (fact->kind == CondKind::kOr) {
        if (!Lists(choices, fact)) choices.push_back(fact);
      } else if (premises.facts.size() < kMaxPremiseFacts && !Lists(premises.facts, fact) &&
                 !IsSuperseded(*fact)) {
        premises.facts.push_back(fact);
        ForEachAtom(*fact, add_symbol);
      }
    }
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < choices.size() && kept < kMaxPremiseChoices; ++i) {
    if (BearsOn(*choices[i], premises.symbols) && !IsSuperseded(*choices[i]))
      choices[kept++] = choices[i];
  }
  choices.resize(kept);
  for (const CondNode* choice : choices) {
    premises.facts.push_back(choice);
    ForEachAtom(*choice, add_symbol);
  }
  return premises;
}

Outcomes SampleOutcomes(const CondNode& condition, const Premises& premises) {
  return Sampler(condition, premises).Run();
}

}  // namespace bbc::core
