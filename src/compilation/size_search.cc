#include "compilation/size_search.h"

#include <algorithm>

#include "base/text.h"
#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "fmt/format.h"

namespace bbc::core {

std::string ToString(const NamedSizes& sizes) {
  std::vector<std::string> words;
  words.reserve(sizes.size());
  for (const auto& [name, size] : sizes) words.push_back(fmt::format("{}={}", name, size));
  return JoinWords(words, "and");
}

std::vector<Cond> ServedSizes(const Spec& spec, const Solution& solution) {
  std::vector<Cond> served = BoundRanges(spec, solution);
  for (const auto* conditions :
       {&solution.assumptions, &solution.requirements, &solution.assumed_requirements}) {
    for (const SizeCondition& each : *conditions) served.push_back(each.condition);
  }
  return served;
}

bool SizeSearch::Holds(Cond condition) const {
  if (condition.is_true() || (condition.known() && std::ranges::count(given_, condition) > 0)) {
    return true;
  }
  const LearningScope scope(env_);
  for (const Cond known : given_) env_.Learn(known);
  return Prove(condition) == Truth::kYes;
}

std::optional<NamedSizes> SizeSearch::Breaking(Cond condition) const {
  if (condition.is_false()) return NamedSizes();
  if (StageOf(condition) > DimStage::kInput) return std::nullopt;
  const std::vector<SymbolId> shown = SymbolsOf(condition);
  for (const std::int64_t least : {1, 0}) {
    const std::vector<Interval> ranges(env_.symbol_count(), {.min = least});
    const std::optional<Witness> witness = FindCounterexample(condition, given_, ranges);
    if (!witness) continue;
    NamedSizes sizes;
    for (const auto& [symbol, size] : *witness) {
      if (std::ranges::binary_search(shown, symbol)) sizes[env_.symbol(symbol).name] = size;
    }
    return sizes;
  }
  return std::nullopt;
}

}  // namespace bbc::core
