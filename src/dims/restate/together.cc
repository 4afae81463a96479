// Restating a list of conditions, each with the help of the others.

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "dims/env.h"
#include "dims/expr/node.h"

namespace bbc::core {
namespace {

// A symbol compared with a number, which nothing can shorten.
constexpr int kSizeOfBound = 2;

bool IsDisjunction(const Restated& entry) {
  return entry.condition.node() != nullptr && entry.condition.node()->kind == CondKind::kOr;
}

// `a or b` becomes `a` where the whole list leaves no other way.
void ChooseForcedCases(DimEnv& env, std::vector<Restated>& list) {
  if (std::ranges::none_of(list, IsDisjunction)) return;
  env.Push();
  for (const Restated& entry : list) env.Learn(entry.condition);
  for (Restated& entry : list) {
    if (!IsDisjunction(entry)) continue;
    const CondParts& cases = entry.condition.node()->parts;
    const auto* const forced = std::ranges::find_if(
        cases, [](const CondNode* each) { return Prove(Cond(each)) == Truth::kYes; });
    if (forced != cases.end()) entry.condition = Cond(*forced);
  }
  env.Pop();
}

void DropImpliedByLater(DimEnv& env, std::vector<Restated>& list) {
  env.Push();
  for (Restated& entry : std::views::reverse(list)) {
    if (Prove(entry.condition) == Truth::kYes) entry.condition = Cond(true);
    env.Learn(entry.condition);
  }
  env.Pop();
  std::erase_if(list, [](const Restated& entry) { return entry.condition.is_true(); });
}

// A contradiction stays as it was written, since that says more than "False".
std::vector<Cond> ShorterForm(Cond condition) {
  if (Prove(condition) == Truth::kYes) return {};
  if (SizeOf(condition) <= kSizeOfBound) return {condition};
  std::vector<Cond> parts = PlainestForm(condition);
  const bool shorter = std::ranges::all_of(
      parts, [&](Cond part) { return part.node() != nullptr && SizeOf(part) < SizeOf(condition); });
  return shorter ? parts : std::vector{condition};
}

void RestateByShorter(DimEnv& env, std::vector<Restated>& list) {
  std::ranges::stable_sort(list, {}, [](const Restated& entry) { return SizeOf(entry.condition); });
  std::vector<Restated> restated;
  env.Push();
  for (const Restated& entry : list) {
    for (const Cond part : ShorterForm(entry.condition)) {
      restated.push_back({.source = entry.source, .condition = part});
      env.Learn(part);
    }
  }
  env.Pop();
  std::ranges::stable_sort(restated, {}, &Restated::source);
  list = std::move(restated);
}

// Those on one symbol that are no plain bounds become one, if that is no longer than the longest.
// It stems from the last of them, as one that implies the others would.
void MergePatterns(std::vector<Restated>& list) {
  std::map<SymbolId, Restated*> latest;
  for (Restated& entry : list) {
    const CondNode* node = entry.condition.node();
    if (node == nullptr || node->outline.several_symbols || node->outline.size <= kSizeOfBound) {
      continue;
    }
    Restated* earlier = std::exchange(latest[node->outline.symbol->id], &entry);
    if (earlier == nullptr) continue;
    const std::vector<Cond> both = PlainestForm(And(earlier->condition, entry.condition));
    if (both.size() != 1 || both[0].node() == nullptr ||
        SizeOf(both[0]) > std::max(SizeOf(earlier->condition), SizeOf(entry.condition))) {
      continue;
    }
    entry.condition = both[0];
    earlier->condition = Cond(true);
  }
  std::erase_if(list, [](const Restated& entry) { return entry.condition.is_true(); });
}

}  // namespace

std::vector<Restated> PlainestTogether(DimEnv& env, std::span<const Cond> conditions) {
  std::vector<Restated> list;
  list.reserve(conditions.size());
  for (const Cond condition : conditions) {
    list.push_back({.source = list.size(), .condition = condition});
  }
  DropImpliedByLater(env, list);
  ChooseForcedCases(env, list);
  // What the first round shortens may shorten others in the second.
  RestateByShorter(env, list);
  RestateByShorter(env, list);
  DropImpliedByLater(env, list);
  MergePatterns(list);
  return list;
}

}  // namespace bbc::core
