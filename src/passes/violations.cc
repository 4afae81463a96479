#include "passes/violations.h"

#include <algorithm>

#include "base/text.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxCornerDims = 8;

using BoundDims = std::map<SymbolId, const std::pair<const std::string, DimSpec>*>;

BoundDims BoundSymbols(const Spec& spec, const Solution& solution) {
  BoundDims bound;
  for (const InputDim& dim : solution.input_dims) {
    auto entry = spec.dims.find(dim.declared_name);
    if (entry == spec.dims.end()) entry = spec.dims.find(dim.name);
    if (entry != spec.dims.end()) bound.emplace(solution.env->FindSymbol(dim.name), &*entry);
  }
  return bound;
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
                                     const BoundDims& bound, std::span<const Cond> assumed) {
  if (symbols.size() > kMaxCornerDims) return std::nullopt;
  for (unsigned corner = 0; corner < (1U << symbols.size()); ++corner) {
    Witness sizes;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      const DimSpec& range = bound.at(symbols[i])->second;
      sizes.emplace_back(symbols[i], ((corner >> i) & 1U) != 0 ? range.max : range.min);
    }
    const auto fails = [&](Cond each) { return NeverHolds(AtSizes(each, sizes)); };
    if (fails(condition) && std::ranges::none_of(assumed, fails)) return sizes;
  }
  return std::nullopt;
}

// "bind `sequence` to 1..136", where the requirement is a plain limit on one dim.
std::string BindingHelp(DimEnv& env, Cond requirement, const BoundDims& bound) {
  const std::vector<SymbolId> symbols = SymbolsOf(requirement);
  std::string other = fmt::format("bind sizes that meet `{}`, or change the model", requirement);
  if (symbols.size() != 1) return other;
  const auto& [name, range] = *bound.at(symbols[0]);
  const Dim dim = env.SymbolDim(symbols[0]);
  env.Push();
  env.Learn(requirement);
  const Interval limits = Bounds(Simplify(dim));
  env.Pop();
  const std::int64_t least = limits.min.value_or(0);
  if (limits.max == least) {
    return fmt::format("bind `{}` to {}, or export the model so that it stays dynamic", name,
                       least);
  }
  if (limits.max && requirement == Le(dim, *limits.max)) {
    const std::int64_t from = range.fixed() || range.min > *limits.max ? 1 : range.min;
    return fmt::format("bind `{}` to {}..{}, or export with a higher limit, such as a larger table",
                       name, from, *limits.max);
  }
  if (requirement == Ge(dim, least)) {
    return fmt::format("bind `{}` to {} or more, and pad smaller inputs", name, least);
  }
  return other;
}

// "`sequence` is 137", with the line of the spec that says so.
std::string BoundFact(std::string_view name, const DimSpec& range, std::int64_t size) {
  const std::string site =
      range.place.line > 0 ? fmt::format(" in {}:{}", range.place.file, range.place.line) : "";
  if (range.fixed()) return fmt::format("`{}` is {}{}", name, size, site);
  return fmt::format("`{}` may be {} (it is bound to {}..{}{})", name, size, range.min, range.max,
                     site);
}

Violation Describe(const SizeCondition& requirement, const Witness& sizes, const BoundDims& bound,
                   DimEnv& env) {
  Violation violation{.node = requirement.node,
                      .help = BindingHelp(env, requirement.condition, bound)};
  std::vector<std::string> facts;
  const std::vector<SymbolId> named = SymbolsOf(requirement.condition);
  for (const auto& [symbol, size] : sizes) {
    if (!bound.contains(symbol) || !std::ranges::binary_search(named, symbol)) continue;
    const auto& [name, range] = *bound.at(symbol);
    violation.sizes.emplace(name, size);
    facts.push_back(BoundFact(name, range, size));
  }
  violation.message =
      fmt::format("this model needs `{}`, but {}", requirement.condition, JoinWords(facts, "and"));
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
  // A requirement was derived under the assumptions, and says nothing of sizes outside them.
  std::vector<Cond> assumed;
  assumed.reserve(solution.assumptions.size());
  for (const SizeCondition& each : solution.assumptions) assumed.push_back(each.condition);

  std::vector<Violation> violations;
  for (const SizeCondition& requirement : solution.requirements) {
    std::vector<SymbolId> symbols = SymbolsOf(requirement.condition);
    const bool all_bound =
        std::erase_if(symbols, [&](SymbolId id) { return !bound.contains(id); }) == 0;
    if (symbols.empty()) continue;
    const std::optional<Witness> sizes =
        all_bound ? FindCounterexample(requirement.condition, assumed, ranges)
                  : FailingCorner(requirement.condition, symbols, bound, assumed);
    if (sizes) violations.push_back(Describe(requirement, *sizes, bound, *solution.env));
  }
  return violations;
}

}  // namespace bbc::core
