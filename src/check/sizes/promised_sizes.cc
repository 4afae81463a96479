#include "check/sizes/promised_sizes.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include "compilation/bind_inputs.h"
#include "compilation/learning_scope.h"
#include "dims/size_range.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxCornerDims = 8;

bool NeverHolds(Cond condition) {
  return condition.known() && std::ranges::any_of(PlainestForm(condition), &Cond::is_false);
}

}  // namespace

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

Cond AtSizes(Cond condition, const Witness& sizes) {
  return Substitute(condition, [&](SymbolId id) -> std::optional<Dim> {
    const auto size = std::ranges::find(sizes, id, &Witness::value_type::first);
    return size == sizes.end() ? std::nullopt : std::optional<Dim>(size->second);
  });
}

PromisedSizes::PromisedSizes(const Spec& spec, const Solution& solution)
    : env_(solution.env.get()), kept_by_callers_(solution.axes_exist) {
  if (spec.dims.empty()) return;
  for (const InputDim& dim : solution.input_dims) {
    const SymbolId symbol = env_->FindSymbol(dim.name);
    const auto derived = solution.derived_symbols.find(symbol);
    const bool is_derived = derived != solution.derived_symbols.end();
    const BoundDim* bound = FindBoundDim(spec, dim);
    if (bound != nullptr && (is_derived || bound->second.formula.empty())) {
      entries_.emplace(symbol,
                       Entry{bound->first, bound->second, is_derived ? derived->second : Dim()});
    }
    // An input dim that is declared as `past + seq` is that sum.
    const Cond equal = Eq(dim.dim, InputFormula(solution, dim.declared_name));
    if (equal.node() != nullptr && !is_derived) kept_by_callers_.push_back(equal);
  }
}

void PromisedSizes::Rebind(SymbolId symbol, const SizeRange& range) {
  DimSpec& sizes = entries_.at(symbol).sizes;
  sizes.min = range.min;
  sizes.max = range.max;
  sizes.step = range.step;
}

UnlessEmpty PromisedSizes::Needed(Cond requirement) const {
  requirement = Substitute(requirement, [&](SymbolId id) {
    const bool derived = IsBound(id) && entries_.at(id).formula.known();
    return derived ? std::optional(entries_.at(id).formula) : std::nullopt;
  });
  return SplitOffEmpty(*env_, requirement, [&](SymbolId id) { return !IsBound(id); });
}

std::optional<Witness> PromisedSizes::Breaking(Cond condition) const {
  std::vector<SymbolId> symbols = SymbolsOf(condition);
  if (symbols.empty()) return std::nullopt;
  if (std::erase_if(symbols, [&](SymbolId id) { return !IsBound(id); }) == 0) {
    return Search(condition, Relations());
  }
  std::optional<Witness> corner = FailingCorner(condition, symbols);
  return corner ? corner : FailingEndOfDerived(condition);
}

std::vector<Cond> PromisedSizes::Relations() const {
  std::vector<Cond> relations = kept_by_callers_;
  for (const auto& [symbol, entry] : entries_) {
    if (!entry.formula.known()) continue;
    std::ranges::copy(Within(entry.formula, entry.sizes.range()), std::back_inserter(relations));
  }
  return relations;
}

// The symbol of a dim with a step counts its steps meanwhile, so the search meets no other size.
std::optional<Witness> PromisedSizes::Search(Cond condition, std::vector<Cond> given) const {
  std::vector<Interval> ranges(env_->symbol_count(), {.min = 0});
  std::map<SymbolId, Dim> by_steps;
  for (const auto& [symbol, entry] : entries_) {
    const auto [min, max, step] = entry.sizes.range();
    ranges[symbol.index()] = {min / step, max / step};
    if (step > 1) by_steps.emplace(symbol, (env_->SymbolDim(symbol) * step) + (min % step));
  }
  const auto in_steps = [&](SymbolId id) {
    const auto size = by_steps.find(id);
    return size == by_steps.end() ? std::nullopt : std::optional(size->second);
  };
  const std::vector<SymbolId> symbols = SymbolsOf(condition);
  if (!by_steps.empty()) {
    condition = Substitute(condition, in_steps);
    for (Cond& each : given) each = Substitute(each, in_steps);
  }
  std::optional<Witness> witness = FindCounterexample(condition, given, ranges);
  if (!witness) return std::nullopt;
  // A dim has dropped out of the condition if all its steps fare alike.
  for (const SymbolId id : symbols) {
    if (std::ranges::count(*witness, id, &Witness::value_type::first) > 0) continue;
    witness->emplace_back(id, ranges[id.index()].min.value_or(0));
  }
  for (auto& [symbol, size] : *witness) {
    if (!by_steps.contains(symbol)) continue;
    const DimSpec& sizes = entries_.at(symbol).sizes;
    size = (size * sizes.step) + (sizes.min % sizes.step);
  }
  return witness;
}

// The ends of the ranges of `symbols`.
std::optional<Witness> PromisedSizes::FailingCorner(Cond condition,
                                                    const std::vector<SymbolId>& symbols) const {
  if (symbols.empty() || symbols.size() > kMaxCornerDims) return std::nullopt;
  const std::vector<Cond> relations = Relations();
  for (unsigned corner = 0; corner < (1U << symbols.size()); ++corner) {
    Witness sizes;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      const DimSpec& range = entries_.at(symbols[i]).sizes;
      sizes.emplace_back(symbols[i], ((corner >> i) & 1U) != 0 ? range.max : range.min);
    }
    const auto fails = [&](Cond each) { return NeverHolds(AtSizes(each, sizes)); };
    if (fails(condition) && std::ranges::none_of(relations, fails)) return sizes;
  }
  return std::nullopt;
}

std::optional<Witness> PromisedSizes::FailingEndOfDerived(Cond condition) const {
  for (const auto& [symbol, entry] : entries_) {
    if (!entry.formula.known() || !entry.sizes.ranged()) continue;
    for (const std::int64_t end : {entry.sizes.max, entry.sizes.min}) {
      const Cond at_end = Eq(entry.formula, end);
      std::vector<Cond> given = Relations();
      given.push_back(at_end);
      if (!Search(Cond(false), std::move(given))) continue;
      const LearningScope scope(*env_);
      env_->Learn(at_end);
      if (NeverHolds(condition)) return Witness{{symbol, end}};
    }
  }
  return std::nullopt;
}

}  // namespace bbc::core
