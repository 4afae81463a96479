#include "dims/premises.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "dims/arena.h"
#include "dims/bounds.h"
#include "dims/env.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxPremiseFacts = 16;
constexpr std::size_t kMaxPremiseSymbols = 24;

// All symbols take one of the first sizes, and then one symbol takes one of the second.
constexpr auto kCommonSamples = std::to_array<std::int64_t>({2, 1});
constexpr auto kLoneSamples = std::to_array<std::int64_t>({3, 1, 0, 10007});

template <typename T>
void AddOnce(std::vector<const T*>& list, const T* item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

class Sampler {
 public:
  Sampler(const CondNode& condition, const Premises& premises)
      : condition_(condition), premises_(premises), values_(premises.symbols.size()) {}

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
  void Place(std::size_t index, std::int64_t value) {
    const IntRange range = RangeOf(premises_.symbols[index]->dim());
    values_[index] = std::max(range.low, std::min(value, range.high));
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
      return Evaluate(Cond(fact), values) == true;
    });
  }

  // Tells whether both outcomes have now been seen.
  bool Try() {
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
  Outcomes outcomes_;
};

}  // namespace

Premises PremisesOf(const CondNode& condition) {
  DimArena& arena = *condition.arena;
  Premises premises;
  const auto add_symbol = [&](const Atom& atom) {
    if (atom.id) AddOnce(premises.symbols, &atom);
  };
  ForEachAtom(condition, add_symbol);
  premises.own_symbols = premises.symbols.size();
  for (std::size_t next = 0; next < std::min(premises.symbols.size(), kMaxPremiseSymbols); ++next) {
    const SymbolId id = premises.symbols[next]->id;
    ForEachAtom(arena.symbol(id).min, add_symbol);
    ForEachAtom(arena.symbol(id).max, add_symbol);
    ForEachAtom(arena.knowledge().DefinitionOf(id).value, add_symbol);
    for (const CondNode* fact : arena.knowledge().FactsAbout(id)) {
      if (premises.facts.size() == kMaxPremiseFacts) break;
      AddOnce(premises.facts, fact);
      ForEachAtom(*fact, add_symbol);
    }
  }
  return premises;
}

Outcomes SampleOutcomes(const CondNode& condition, const Premises& premises) {
  return Sampler(condition, premises).Run();
}

}  // namespace bbc::core
