#include "check/violations.h"

#include <algorithm>

#include "base/checked.h"
#include "base/text.h"
#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxCornerDims = 8;
constexpr std::int64_t kMaxSuggestionDistance = 1024;

using BoundDims = std::map<SymbolId, const BoundDim*>;

BoundDims BoundSymbols(const Spec& spec, const Solution& solution) {
  BoundDims bound;
  for (const InputDim& dim : solution.input_dims) {
    if (const BoundDim* entry = FindBoundDim(spec, dim)) {
      bound.emplace(solution.env->FindSymbol(dim.name), entry);
    }
  }
  return bound;
}

// An input dim that is declared as `past + seq` is that sum.
std::vector<Cond> KeptByCallers(const Solution& solution) {
  std::vector<Cond> kept;
  for (const InputDim& dim : solution.input_dims) {
    const Cond equal = Eq(dim.dim, InputFormula(solution, dim.declared_name));
    if (equal.node() != nullptr) kept.push_back(equal);
  }
  return kept;
}

Cond AtSizes(Cond condition, const Witness& sizes) {
  return Substitute(condition, [&](SymbolId id) -> std::optional<Dim> {
    const auto size = std::ranges::find(sizes, id, &Witness::value_type::first);
    return size == sizes.end() ? std::nullopt : std::optional<Dim>(size->second);
  });
}

bool NeverHolds(Cond condition) {
  return condition.known() && std::ranges::any_of(PlainestForm(condition), &Cond::is_false);
}

// The ends of the ranges of `symbols`, at which the condition fails whatever its other symbols are.
std::optional<Witness> FailingCorner(Cond condition, std::span<const SymbolId> symbols,
                                     const BoundDims& bound, std::span<const Cond> kept) {
  if (symbols.size() > kMaxCornerDims) return std::nullopt;
  for (unsigned corner = 0; corner < (1U << symbols.size()); ++corner) {
    Witness sizes;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      const DimSpec& range = bound.at(symbols[i])->second;
      sizes.emplace_back(symbols[i], ((corner >> i) & 1U) != 0 ? range.max : range.min);
    }
    const auto fails = [&](Cond each) { return NeverHolds(AtSizes(each, sizes)); };
    if (fails(condition) && std::ranges::none_of(kept, fails)) return sizes;
  }
  return std::nullopt;
}

// `batch == 3 or sequence == 0` taken apart: any node runs on empty tensors.
struct UnlessEmpty {
  Cond condition;
  std::vector<SymbolId> empty;
};

UnlessEmpty SplitOffEmpty(DimEnv& env, Cond condition, absl::FunctionRef<bool(SymbolId)> may_go) {
  UnlessEmpty split{.condition = condition};
  for (const SymbolId symbol : SymbolsOf(condition)) {
    if (!may_go(symbol)) continue;
    const LearningScope scope(env);
    env.Learn(Ge(env.SymbolDim(symbol), 1));
    const Cond rest = Simplify(split.condition);
    const std::vector<SymbolId> left = SymbolsOf(rest);
    if (left.empty() || std::ranges::binary_search(left, symbol)) continue;
    split.condition = rest;
    split.empty.push_back(symbol);
  }
  return split;
}

// The nearest size on each side of `size` that meets a condition on one dim.
std::vector<std::string> NearestWorkingSizes(Cond condition, std::int64_t size) {
  std::vector<std::string> found;
  for (const std::int64_t step : {-1, 1}) {
    std::int64_t tried = size;
    for (std::int64_t i = 0; i < kMaxSuggestionDistance; ++i) {
      tried = CheckedAdd(tried, step).value_or(0);
      if (tried < 1) break;
      if (!Evaluate(condition, [&](SymbolId) { return tried; }).value_or(false)) continue;
      found.push_back(std::to_string(tried));
      break;
    }
  }
  return found;
}

// "bind `sequence` to 1..136", for a condition on one dim that fails at `size`.
std::string HelpForOneDim(DimEnv& env, Cond condition, Dim dim, const BoundDim& bound,
                          std::int64_t size) {
  const auto& [name, range] = bound;
  const Interval limits = [&] {
    const LearningScope scope(env);
    env.Learn(condition);
    return Bounds(Simplify(dim));
  }();
  const std::int64_t least = limits.min.value_or(0);
  if (limits.max == least) {
    return fmt::format("bind `{}` to {}, or export the model so that it stays dynamic", name,
                       least);
  }
  if (limits.max && condition == Le(dim, *limits.max)) {
    const std::int64_t from = range.fixed() || range.min > *limits.max ? 1 : range.min;
    return fmt::format("bind `{}` to {}..{}, or export with a higher limit, such as a larger table",
                       name, std::min(from, *limits.max), *limits.max);
  }
  if (condition == Ge(dim, least)) {
    return fmt::format("bind `{}` to {} or more, and pad smaller inputs", name, least);
  }
  const std::vector<std::string> nearest = NearestWorkingSizes(condition, size);
  return fmt::format("bind `{}` to a size that works{}{}, and resize inputs to it", name,
                     nearest.empty() ? "" : ", such as ", JoinWords(nearest, "or"));
}

std::string BindingHelp(DimEnv& env, Cond requirement, const Witness& sizes,
                        const BoundDims& bound) {
  const Cond condition = SplitOffEmpty(env, requirement, [](SymbolId) { return true; }).condition;
  const std::vector<SymbolId> symbols = SymbolsOf(condition);
  for (const auto& [symbol, size] : sizes) {
    if (symbols != std::vector{symbol} || !bound.contains(symbol)) continue;
    return HelpForOneDim(env, condition, env.SymbolDim(symbol), *bound.at(symbol), size);
  }
  return fmt::format("bind sizes that meet `{}`, or change the model", requirement);
}

// "`sequence` is 137", with the line of the spec that says so.
std::string BoundFact(std::string_view name, const DimSpec& range, std::int64_t size) {
  const std::string site =
      range.place.line > 0 ? fmt::format(" in {}:{}", range.place.file, range.place.line) : "";
  if (range.fixed()) return fmt::format("`{}` is {}{}", name, size, site);
  return fmt::format("`{}` may be {} (it is bound to {}..{}{})", name, size, range.min, range.max,
                     site);
}

Violation Describe(NodeId node, const UnlessEmpty& needed, const Witness& sizes,
                   const BoundDims& bound, DimEnv& env) {
  Violation violation{.node = node, .help = BindingHelp(env, needed.condition, sizes, bound)};
  std::vector<std::string> facts;
  const std::vector<SymbolId> named = SymbolsOf(needed.condition);
  for (const auto& [symbol, size] : sizes) {
    if (!bound.contains(symbol) || !std::ranges::binary_search(named, symbol)) continue;
    const auto& [name, range] = *bound.at(symbol);
    violation.sizes.emplace(name, size);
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

std::vector<Violation> FindViolations(const Spec& spec, const Solution& solution) {
  const BoundDims bound = BoundSymbols(spec, solution);
  if (bound.empty()) return {};
  std::vector<Interval> ranges(solution.env->symbol_count(), {.min = 0});
  for (const auto& [symbol, entry] : bound) {
    ranges[symbol.index()] = {entry->second.min, entry->second.max};
  }
  const std::vector<Cond> kept = KeptByCallers(solution);

  const auto is_unbound = [&](SymbolId id) { return !bound.contains(id); };
  std::vector<Violation> violations;
  for (const SizeCondition& requirement : solution.requirements) {
    const UnlessEmpty needed = SplitOffEmpty(*solution.env, requirement.condition, is_unbound);
    std::vector<SymbolId> symbols = SymbolsOf(needed.condition);
    const bool all_bound = std::erase_if(symbols, is_unbound) == 0;
    if (symbols.empty()) continue;
    const std::optional<Witness> sizes =
        all_bound ? FindCounterexample(needed.condition, kept, ranges)
                  : FailingCorner(needed.condition, symbols, bound, kept);
    if (!sizes) continue;
    violations.push_back(Describe(requirement.node, needed, *sizes, bound, *solution.env));
  }
  return violations;
}

std::optional<Violation> NeedOfAnEmptyInput(const Spec& spec, const Solution& solution) {
  const BoundDims bound = BoundSymbols(spec, solution);
  DimEnv& env = *solution.env;
  const LearningScope scope(env);
  for (const auto& [condition, node] : solution.requirements) {
    Violation need{.node = node};
    std::vector<std::string> names;
    for (const SymbolId symbol : SymbolsOf(condition)) {
      if (bound.contains(symbol) && bound.at(symbol)->second.max == 0) continue;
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
