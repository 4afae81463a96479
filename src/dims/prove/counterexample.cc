#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "dims/env.h"
#include "dims/expr/arena.h"
#include "dims/expr/integers.h"
#include "dims/expr/node.h"
#include "dims/prove/sweep.h"

namespace bbc::core {
namespace {

constexpr int kMaxWitnessSweeps = 200;
constexpr std::size_t kMaxWitnessCandidates = 3;
// Stands in for a missing end of a range where the search needs one.
constexpr std::int64_t kLargeWitness = 1 << 16;

struct SearchGoal {
  const CondNode* condition;
  bool holds;
  std::vector<SymbolId> symbols;
};

// Hands out each given condition once, together with those that it shares symbols with.
class GivenGoals {
 public:
  explicit GivenGoals(std::span<const Cond> given) {
    for (const Cond condition : given) {
      waiting_.push_back({condition.node(), true, SymbolsOf(condition)});
      for (const SymbolId id : waiting_.back().symbols) by_symbol_.emplace(id, waiting_.size() - 1);
    }
  }

  // `first`, then all that bear on it, even indirectly.
  std::vector<SearchGoal> TakeAround(SearchGoal first) {
    std::vector<SearchGoal> goals = {std::move(first)};
    for (std::size_t next = 0; next < goals.size(); ++next) {
      for (const SymbolId id : std::vector(goals[next].symbols)) {
        while (const auto entry = by_symbol_.extract(id)) {
          SearchGoal& goal = waiting_[entry.mapped()];
          if (goal.condition != nullptr) goals.push_back(std::exchange(goal, {}));
        }
      }
    }
    return goals;
  }

  std::vector<std::vector<SearchGoal>> TakeAll() {
    std::vector<std::vector<SearchGoal>> groups;
    for (SearchGoal& goal : waiting_) {
      if (goal.condition != nullptr) groups.push_back(TakeAround(std::exchange(goal, {})));
    }
    return groups;
  }

 private:
  std::vector<SearchGoal> waiting_;
  std::multimap<SymbolId, std::size_t> by_symbol_;
};

struct SearchSlot {
  IntRange range;
  std::int64_t value = 0;
  bool settled = false;
};

// Values at which the swept condition is `holds`: those nearest to where it is not, then others.
std::vector<std::int64_t> WitnessCandidates(const Sweep& sweep, bool holds) {
  std::int64_t opposite = kNoUpperEnd;
  for (const SweepRun& run : sweep.runs) {
    if (run.holds != holds) opposite = std::min(opposite, run.first);
  }
  std::vector<std::int64_t> values;
  for (const SweepRun& run : sweep.runs) {
    if (run.holds != holds) continue;
    values.push_back(run.first);
    if (run.last != run.first && run.last != kNoUpperEnd) values.push_back(run.last);
  }
  std::ranges::sort(values, {}, [&](std::int64_t value) {
    const Wide distance = opposite == kNoUpperEnd ? value : Magnitude(Wide{value} - opposite);
    return std::pair(value == 0 ? Wide{kNoUpperEnd} * 2 : distance, value);
  });
  values.resize(std::min(values.size(), kMaxWitnessCandidates));
  return values;
}

// From a starting point, mends the first goal that is not met by moving one of its symbols, each
// at most once, and backtracks.
class WitnessSearch {
 public:
  WitnessSearch(std::vector<SearchGoal> goals, std::span<const Interval> ranges)
      : arena_(*goals[0].condition->arena), goals_(std::move(goals)) {
    for (const SearchGoal& goal : goals_) {
      for (const SymbolId id : goal.symbols) {
        AddSlot(id, id.index() < ranges.size() ? ranges[id.index()] : Interval());
      }
    }
  }

  std::optional<Witness> Run() {
    for (const auto& [id, slot] : slots_) {
      if (slot.range.low > slot.range.high) return std::nullopt;
    }
    for (const std::int64_t start : {std::int64_t{1}, std::int64_t{2}, kLargeWitness, {}}) {
      for (auto& [id, slot] : slots_) {
        const bool at_top = start == kLargeWitness && slot.range.has_high();
        slot.value = at_top ? slot.range.high : std::clamp(start, slot.range.low, slot.range.high);
      }
      sweeps_ = 0;
      if (!Mend()) continue;
      if (!goals_[0].holds) MoveToTheLimit();
      Witness witness;
      for (const auto& [id, slot] : slots_) witness.emplace_back(id, slot.value);
      return witness;
    }
    return std::nullopt;
  }

 private:
  void AddSlot(SymbolId id, Interval asked) {
    const Symbol& symbol = arena_.symbol(id);
    slots_[id].range = Intersect(
        IntRange{asked.min.value_or(-kLargeWitness), asked.max.value_or(kNoUpperEnd)},
        {symbol.min.constant().value_or(kNoLowerEnd), symbol.max.constant().value_or(kNoUpperEnd)});
  }

  std::optional<std::int64_t> ValueOf(SymbolId id) const {
    const auto found = slots_.find(id);
    return found == slots_.end() ? std::nullopt : std::optional(found->second.value);
  }

  bool WithinDeclaredBounds() const {
    const auto values = [this](SymbolId id) { return ValueOf(id); };
    return std::ranges::all_of(slots_, [&](const auto& entry) {
      const Symbol& symbol = arena_.symbol(entry.first);
      const std::int64_t value = entry.second.value;
      return Evaluate(symbol.min, values).value_or(value) <= value &&
             value <= Evaluate(symbol.max, values).value_or(value);
    });
  }

  // Sweeps one symbol, over the values allowed by the given goals that nothing else can mend.
  Sweep SweepGoal(const SearchGoal& goal, SymbolId moved) {
    const auto is_fixed = [&](SymbolId id) { return id == moved || slots_[id].settled; };
    std::vector<const CondNode*> given;
    for (const SearchGoal& other : std::span(goals_).subspan(1)) {
      if (&other != &goal && std::ranges::all_of(other.symbols, is_fixed)) {
        given.push_back(other.condition);
      }
    }
    const auto values = [this](SymbolId id) { return ValueOf(id); };
    const SweepLine line = {
        .symbol = moved, .range = slots_[moved].range, .others = values, .given = given};
    return SweepCondition(*goal.condition, line);
  }

  bool Mend() {
    const auto values = [this](SymbolId id) { return ValueOf(id); };
    const auto unmet = std::ranges::find_if(goals_, [&](const SearchGoal& goal) {
      return Evaluate(Cond(goal.condition), values) != goal.holds;
    });
    if (unmet == goals_.end()) return WithinDeclaredBounds();
    return std::ranges::any_of(unmet->symbols, [&](SymbolId id) { return MendBy(*unmet, id); });
  }

  bool MendBy(const SearchGoal& goal, SymbolId moved) {
    SearchSlot& slot = slots_[moved];
    if (slot.settled || ++sweeps_ > kMaxWitnessSweeps) return false;
    const std::int64_t before = slot.value;
    slot.settled = true;
    for (const std::int64_t value : WitnessCandidates(SweepGoal(goal, moved), goal.holds)) {
      slot.value = value;
      if (Mend()) return true;
    }
    slot.value = before;
    slot.settled = false;
    return false;
  }

  // Moves one symbol of a witness next to where the condition holds.
  void MoveToTheLimit() {
    for (auto& [id, slot] : slots_) slot.settled = true;
    for (const SymbolId id : goals_[0].symbols) {
      const Sweep sweep = SweepGoal(goals_[0], id);
      if (!sweep.Has(true) || !sweep.Has(false)) continue;
      const std::int64_t before =
          std::exchange(slots_[id].value, WitnessCandidates(sweep, false)[0]);
      if (Mend()) return;
      slots_[id].value = before;
    }
  }

  DimArena& arena_;
  std::vector<SearchGoal> goals_;  // Only the first may be a condition to break.
  std::map<SymbolId, SearchSlot> slots_;
  int sweeps_ = 0;
};

bool CanBeMet(std::span<const Cond> given) {
  return std::ranges::all_of(given, [](Cond each) { return each.known() && !each.is_false(); });
}

std::optional<Witness> MeetAll(std::span<const Cond> given, std::span<const Interval> ranges) {
  if (!CanBeMet(given)) return std::nullopt;
  Witness all;
  for (std::vector<SearchGoal>& group : GivenGoals(given).TakeAll()) {
    const std::optional<Witness> part = WitnessSearch(std::move(group), ranges).Run();
    if (!part) return std::nullopt;
    all.insert(all.end(), part->begin(), part->end());
  }
  return all;
}

}  // namespace

// Given conditions that share no symbol with `condition`, even indirectly, play no part, unless
// it is plain false.
std::optional<Witness> FindCounterexample(Cond condition, std::span<const Cond> given,
                                          std::span<const Interval> ranges) {
  if (condition.is_false()) return MeetAll(given, ranges);
  if (condition.node() == nullptr) return std::nullopt;
  SearchGoal goal = {condition.node(), false, SymbolsOf(condition)};
  // Most conditions hold throughout the ranges, and then the cost does not depend on `given`.
  if (!WitnessSearch({goal}, ranges).Run() || !CanBeMet(given)) return std::nullopt;
  return WitnessSearch(GivenGoals(given).TakeAround(std::move(goal)), ranges).Run();
}

}  // namespace bbc::core
