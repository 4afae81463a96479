#include "check/sizes/violations.h"

#include <algorithm>

#include "base/text.h"
#include "bindings/notation.h"
#include "check/sizes/promised_sizes.h"
#include "check/sizes/size_advice.h"
#include "compilation/learning_scope.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// Advice looks at all requirements, so a flood of violations gets only some.
constexpr std::size_t kMaxAdvisedViolations = 32;

Violation Describe(NodeId node, const UnlessEmpty& needed, const Witness& sizes,
                   const PromisedSizes& promised, const DimEnv& env) {
  Violation violation{.node = node};
  std::vector<std::string> facts;
  const std::vector<SymbolId> named = SymbolsOf(needed.condition);
  for (const auto& [symbol, size] : sizes) {
    if (!promised.IsBound(symbol)) continue;
    const auto& [name, range, formula] = promised.entries().at(symbol);
    if (!formula.known() && !std::ranges::binary_search(named, symbol)) continue;
    if (!formula.known()) violation.sizes.emplace(name, size);
    facts.push_back(BoundFact(name, range, size));
  }
  std::vector<std::string> empty;
  for (const SymbolId symbol : needed.empty) {
    violation.sizes.emplace(env.symbol(symbol).name, 1);
    empty.push_back(fmt::format("`{}`", env.symbol(symbol).name));
  }
  violation.message =
      fmt::format("this model needs `{}`{}, but {}", needed.condition,
                  empty.empty() ? "" : fmt::format(" unless {} is 0", JoinWords(empty, "or")),
                  JoinWords(facts, "and"));
  return violation;
}

}  // namespace

std::string BoundFact(std::string_view name, const DimSpec& range, std::int64_t size) {
  const std::string site =
      range.place.line > 0 ? fmt::format(" in {}:{}", range.place.file, range.place.line) : "";
  if (range.fixed()) return fmt::format("`{}` is {}{}", name, size, site);
  return fmt::format("`{}` may be {} (it is bound to {}{})", name, size, ToString(range), site);
}

std::vector<Violation> FindViolations(const Spec& spec, const Solution& solution) {
  const PromisedSizes promised(spec, solution);
  if (promised.entries().empty()) return {};
  std::optional<SizeAdvice> advice;
  std::vector<Violation> violations;
  for (const SizeCondition& requirement : solution.requirements) {
    const UnlessEmpty needed = promised.Needed(requirement.condition);
    const std::optional<Witness> sizes = promised.Breaking(needed.condition);
    if (!sizes) continue;
    violations.push_back(Describe(requirement.node, needed, *sizes, promised, *solution.env));
    if (violations.size() > kMaxAdvisedViolations) continue;
    if (!advice) advice.emplace(solution, promised);
    violations.back().help = advice->HelpFor(needed.condition, *sizes);
  }
  return violations;
}

std::optional<Violation> NeedOfAnEmptyInput(const Spec& spec, const Solution& solution) {
  const PromisedSizes promised(spec, solution);
  DimEnv& env = *solution.env;
  const LearningScope scope(env);
  for (const auto& [condition, node] : solution.requirements) {
    Violation need{.node = node};
    std::vector<std::string> names;
    for (const SymbolId symbol : SymbolsOf(condition)) {
      if (promised.IsBound(symbol) && promised.entries().at(symbol).sizes.max == 0) continue;
      env.Learn(Ge(env.SymbolDim(symbol), 1));
      need.sizes.emplace(env.symbol(symbol).name, 1);
      names.push_back(fmt::format("`{}`", env.symbol(symbol).name));
    }
    if (Prove(condition) != Truth::kNo) continue;
    need.message = fmt::format("this model fails unless {} is 0", JoinWords(names, "or"));
    return need;
  }
  return std::nullopt;
}

}  // namespace bbc::core
