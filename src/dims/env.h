#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/id.h"
#include "dims/dim.h"

namespace bbc::core {

// Symbols are numbered in order of creation.
using SymbolId = Id<struct SymbolTag>;

struct Symbol {
  std::string name;  // A Python identifier, unique in its DimEnv.
  DimStage stage = DimStage::kInput;
  Dim min = 0;  // Bounds in terms of earlier symbols.
  Dim max;      // Unknown: none.
};

class DimArena;
class Effort;

// Owns the expressions of one compilation and what is known about their symbols. One thread only.
class DimEnv {
 public:
  DimEnv();
  ~DimEnv();
  DimEnv(const DimEnv&) = delete;
  DimEnv& operator=(const DimEnv&) = delete;

  // Any text may be given as the name: it is made an identifier, and unique by a numeric suffix.
  Dim NewSymbol(Symbol symbol);
  std::size_t symbol_count() const;
  const Symbol& symbol(SymbolId id) const;
  Dim SymbolDim(SymbolId id) const;
  SymbolId FindSymbol(std::string_view name) const;

  // Takes a condition as true from now on: bounds, divisibility, and equalities that let one
  // symbol be replaced. A symbol of a later stage is replaced in preference to an earlier one.
  void Learn(Cond condition);

  // What is learned after Push is forgotten at the matching Pop. Expressions stay valid.
  void Push();
  void Pop();

  Effort& effort();

  // Reads what ToString writes. Nothing if it is malformed or names a symbol that does not exist.
  std::optional<Dim> ParseDim(std::string_view text);
  std::optional<Cond> ParseCond(std::string_view text);

 private:
  std::unique_ptr<DimArena> arena_;
};

// Sorted, without repeats.
std::vector<SymbolId> SymbolsOf(Dim dim);
std::vector<SymbolId> SymbolsOf(Cond condition);

// Gives the dim that takes a symbol's place, or nothing to keep the symbol.
using Replacement = absl::FunctionRef<std::optional<Dim>(SymbolId)>;
Dim Substitute(Dim dim, Replacement replacement);
Cond Substitute(Cond condition, Replacement replacement);

// Plain integer evaluation, which uses nothing that was learned. Nothing if a symbol has no
// value, on overflow, and on division by zero.
using SymbolValues = absl::FunctionRef<std::optional<std::int64_t>(SymbolId)>;
std::optional<std::int64_t> Evaluate(Dim dim, SymbolValues values);
std::optional<bool> Evaluate(Cond condition, SymbolValues values);
// Whether overflow, and nothing else, keeps the dim from having a value.
bool Overflows(Dim dim, SymbolValues values);

// Conditions whose conjunction equals `condition`, given what has been learned, each in its
// plainest form: `samples >= 400`, not a nest of floor divisions. None if it always holds, and one
// false condition if it never does.
std::vector<Cond> PlainestForm(Cond condition);

struct Restated {
  std::size_t source = 0;  // The index of the condition that it stems from.
  Cond condition;
};
// Fewer and shorter conditions with the same conjunction, in the order of their sources:
// `S <= 40 or B == 0` is `S <= 40` beside `B >= 1`.
std::vector<Restated> PlainestTogether(DimEnv& env, std::span<const Cond> conditions);

// Values within `ranges` at which `condition` is false and all of `given` hold. `ranges` has an
// entry for each symbol, by index. Uses nothing that was learned. Any witness is real, and is as
// near to the limit as could be found; the search may miss one.
using Witness = std::vector<std::pair<SymbolId, std::int64_t>>;
std::optional<Witness> FindCounterexample(Cond condition, std::span<const Cond> given,
                                          std::span<const Interval> ranges);

}  // namespace bbc::core
