#include "solve/engine/conditions.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "dims/size_range.h"
#include "solve/engine/budget.h"

namespace bbc::core {
namespace {

using Conditions = std::vector<SizeCondition>;

// Without assumptions, formulas spell out what happens to empty tensors, at any length.
constexpr std::size_t kLongestAddedCondition = 60;
constexpr std::size_t kLongestReadableCondition = 300;
constexpr int kSizesTried = 4096;

// The two ends of a range that one node needs, as `9 <= h <= 10`. That a dim is not empty stays a
// condition of its own.
void JoinEndsOfRanges(DimEnv& env, Conditions& all) {
  std::map<std::pair<NodeId, SymbolId>, SizeCondition*> ends;
  for (SizeCondition& each : all) {
    const std::vector<SymbolId> symbols = SymbolsOf(each.condition);
    if (symbols.size() != 1) continue;
    const Dim dim = env.SymbolDim(symbols[0]);
    if (!IsBoundOn(dim, each.condition) || each.condition == Ge(dim, 1)) continue;
    SizeCondition* other = std::exchange(ends[{each.node, symbols[0]}], &each);
    if (other == nullptr) continue;
    const Cond both = And(other->condition, each.condition);
    if (both.node() == nullptr) continue;
    each.condition = both;
    other->condition = Cond(true);
  }
  std::erase_if(all, [](const SizeCondition& each) { return each.condition.is_true(); });
}

// Those on input sizes. Each was plain when it was met, but later ones may imply or shorten it.
Conditions Tidied(DimEnv& env, Conditions all) {
  std::erase_if(
      all, [](const SizeCondition& each) { return StageOf(each.condition) > DimStage::kInput; });
  std::vector<Cond> conditions;
  conditions.reserve(all.size());
  for (const SizeCondition& each : all) conditions.push_back(each.condition);
  Conditions tidied;
  for (const auto& [source, condition] : PlainestTogether(env, conditions)) {
    tidied.push_back({condition, all[source].node});
  }
  JoinEndsOfRanges(env, tidied);
  return tidied;
}

// A page of arithmetic that no size is found to break is an identity that bbc could not prove.
void DropUnreadableIdentities(DimEnv& env, Conditions& requirements) {
  const auto is_readable = [](const SizeCondition& each) {
    return SymbolsOf(each.condition).size() != 1 ||
           ToString(each.condition).size() <= kLongestReadableCondition;
  };
  std::vector<Cond> readable;
  for (const SizeCondition& each : requirements) {
    if (is_readable(each)) readable.push_back(each.condition);
  }
  if (readable.size() == requirements.size()) return;
  const std::vector<Interval> ranges(env.symbol_count(), {.min = 0});
  std::erase_if(requirements, [&](const SizeCondition& each) {
    if (is_readable(each)) return false;
    const auto holds_at = [&](std::int64_t size) {
      const auto at_size = [&](Cond condition) {
        const bool is_own = SymbolsOf(condition) == SymbolsOf(each.condition);
        return !is_own || Evaluate(condition, [&](SymbolId) { return size; }).value_or(true);
      };
      return at_size(each.condition) || !std::ranges::all_of(readable, at_size);
    };
    return std::ranges::all_of(std::views::iota(0, kSizesTried), holds_at) &&
           !FindCounterexample(each.condition, readable, ranges);
  });
}

// As `batch*sequence <= 1073741824`: it rules out only sizes at which the model's own arithmetic
// overflows, and nobody wants `sequence <= 512` excused for those.
bool GuardsAgainstOverflow(DimEnv& env, Cond assumption) {
  constexpr std::int64_t kSmall = 16;
  constexpr std::int64_t kLarge = 1 << 16;
  bool has_room = true;
  env.Push();
  for (const SymbolId large : SymbolsOf(assumption)) {
    const auto size = [&](SymbolId id) { return std::optional(id == large ? kLarge : 1); };
    has_room &= Evaluate(assumption, size).value_or(false);
    env.Learn(Le(env.SymbolDim(large), kSmall));
  }
  has_room = has_room && Prove(assumption) == Truth::kYes;
  env.Pop();
  return has_room;
}

Conditions Excused(DimEnv& env, const Scope& scope) {
  Conditions excused;
  Cond outside(false);
  std::size_t next = 0;
  for (const auto& [condition, node] : scope.requirements) {
    for (; next < scope.assumptions.size() && scope.required_before[next] <= excused.size();
         ++next) {
      const Cond assumption = scope.assumptions[next].condition;
      if (!GuardsAgainstOverflow(env, assumption)) outside = Or(outside, Not(assumption));
    }
    excused.push_back({outside.is_false() ? condition : Or(condition, outside), node});
  }
  return excused;
}

// Every solution of one problem makes the symbols of the inputs first, and in one order.
Cond Translated(Cond condition, const DimEnv& env) {
  return Substitute(condition, [&](SymbolId id) { return std::optional(env.SymbolDim(id)); });
}

}  // namespace

void StateConditions(const Scope& outermost, Solution& solution) {
  DimEnv& env = *solution.env;
  for (const SizeCondition& each : outermost.requirements) {
    if (StageOf(each.condition) == DimStage::kData) solution.data_requirements.push_back(each);
  }
  solution.requirements = Tidied(env, outermost.requirements);
  if (!outermost.assumptions.empty()) {
    solution.assumed_requirements =
        std::exchange(solution.requirements, Tidied(env, Excused(env, outermost)));
    solution.assumptions = Tidied(env, outermost.assumptions);
  }
  env.effort().Grant(Budget::kStepsPerStage);
  DropUnreadableIdentities(env, solution.requirements);
  DropUnreadableIdentities(env, solution.assumed_requirements);
}

void Corroborate(Solution& solution, const Solution& certain) {
  DimEnv& env = *solution.env;
  Conditions sure;
  for (const auto& [condition, node] : certain.requirements) {
    const Cond translated = Translated(condition, env);
    if (!GuardsAgainstOverflow(env, translated)) sure.push_back({translated, node});
  }
  const auto holds = [](const SizeCondition& each) { return Prove(each.condition) == Truth::kYes; };

  env.Push();
  for (const SizeCondition& each : sure) env.Learn(each.condition);
  std::erase_if(solution.assumptions, holds);
  for (const SizeCondition& each : solution.requirements) env.Learn(each.condition);
  Conditions stated = solution.assumed_requirements;
  if (!solution.assumptions.empty()) std::erase_if(stated, std::not_fn(holds));
  env.Pop();

  // Each of these stays only if those before it do not say as much.
  env.Push();
  for (const SizeCondition& each : stated) env.Learn(each.condition);
  for (const Conditions* list : {&sure, &solution.requirements}) {
    for (const SizeCondition& each : *list) {
      const bool is_long =
          list == &sure && ToString(each.condition).size() > kLongestAddedCondition;
      if (is_long || holds(each)) continue;
      stated.push_back(each);
      env.Learn(each.condition);
    }
  }
  env.Pop();
  solution.requirements = Tidied(env, std::move(stated));
}

}  // namespace bbc::core
