#include "check/sizes/size_advice.h"

#include <algorithm>
#include <string_view>

#include "compilation/learning_scope.h"
#include "dims/size_range.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::string_view kRaiseTheLimit = "or export with a higher limit, such as a larger table";

template <typename A, typename B>
bool ShareASymbol(A a, B b) {
  const std::vector<SymbolId> first = SymbolsOf(a);
  return std::ranges::find_first_of(first, SymbolsOf(b)) != first.end();
}

// The size or two of `sizes` on either side of one that is not among them.
SizeRange Neighbours(const SizeRange& sizes, std::int64_t size) {
  const std::int64_t below =
      Tightened({sizes.min, std::clamp(size, sizes.min, sizes.max), sizes.step}).max;
  const bool has_above = size > sizes.min && sizes.max - below >= sizes.step;
  return Tightened({below, has_above ? below + sizes.step : below, sizes.step});
}

// What else to do about a size that is not among those that work.
std::string_view Remedy(const SizeRange& working, std::int64_t size) {
  if (working.min == working.max) return "or export the model so that it stays dynamic";
  if (working.step == 1 && size > working.max) return kRaiseTheLimit;
  if (working.step == 1 && size < working.min) return "and pad smaller inputs";
  return "and resize inputs to it";
}

}  // namespace

SizeAdvice::SizeAdvice(const Solution& solution, PromisedSizes promised)
    : env_(*solution.env), promised_(std::move(promised)) {
  for (const SizeCondition& requirement : solution.requirements) {
    needs_.push_back(promised_.Needed(requirement.condition).condition);
  }
}

std::string SizeAdvice::HelpFor(Cond requirement, const Witness& sizes) {
  const Cond asked = SplitOffEmpty(env_, requirement, [](SymbolId) { return true; }).condition;
  const auto bears = [&](SymbolId symbol) {
    const Dim formula = promised_.entries().at(symbol).formula;
    return ShareASymbol(asked, formula.known() ? formula : env_.SymbolDim(symbol));
  };
  for (const auto& [symbol, help] : given_) {
    if (bears(symbol) && !promised_.Breaking(requirement)) return help;
  }
  for (const auto& [symbol, entry] : std::map(promised_.entries())) {
    if (!entry.formula.known() || !bears(symbol)) continue;
    if (auto help = HelpForDerived(symbol, asked)) return given_[symbol] = *std::move(help);
  }
  // A range is easier to change than a number.
  for (const bool fixed : {false, true}) {
    for (const auto& [symbol, size] : sizes) {
      if (!promised_.IsBound(symbol) || given_.contains(symbol) || !bears(symbol)) continue;
      const PromisedSizes::Entry& entry = promised_.entries().at(symbol);
      if (entry.formula.known() || entry.sizes.fixed() != fixed) continue;
      if (auto help = HelpForFree(symbol, size)) return given_[symbol] = *std::move(help);
    }
  }
  return fmt::format("bind sizes that meet `{}`, or change the model", requirement);
}

std::optional<std::string> SizeAdvice::HelpForDerived(SymbolId symbol, Cond requirement) {
  const PromisedSizes::Entry entry = promised_.entries().at(symbol);
  Interval limits;
  {
    const LearningScope scope(env_);
    env_.Learn(requirement);
    limits = Bounds(Simplify(entry.formula));
  }
  if (!limits.max || *limits.max >= entry.sizes.max ||
      SymbolsOf(requirement) != SymbolsOf(entry.formula)) {
    return std::nullopt;
  }
  const std::int64_t least = entry.sizes.ranged() ? entry.sizes.min : 1;
  const SizeRange range = Tightened({least, *limits.max, entry.sizes.step});
  if (range.min > range.max || !Adopt(symbol, entry.formula, range)) return std::nullopt;
  return fmt::format("bind `{}` to `{} in {}`, {}", entry.name, entry.sizes.formula,
                     ToString(range), kRaiseTheLimit);
}

std::optional<std::string> SizeAdvice::HelpForFree(SymbolId symbol, std::int64_t size) {
  const PromisedSizes::Entry entry = promised_.entries().at(symbol);
  const Cond asked = AllThatIsAskedOf(symbol);
  const std::optional<SizeRange> within = LongestRangeWhere(asked, entry.sizes.range());
  std::optional<SizeRange> working = LongestRangeWhere(asked, {.min = 1});
  if (!working) working = within;
  if (!working) return std::nullopt;
  const bool by_example = !within && working->step > 1;
  const SizeRange offer = within.value_or(by_example ? Neighbours(*working, size) : *working);
  if (!Adopt(symbol, env_.SymbolDim(symbol), offer)) return std::nullopt;
  std::string sizes = ToString(offer);
  if (by_example) {
    sizes = fmt::format("a size that works, such as {}", offer.min);
    if (offer.max != offer.min) sizes += fmt::format(" or {}", offer.max);
  }
  return fmt::format("bind `{}` to {}, {}", entry.name, sizes, Remedy(*working, size));
}

// With the other bound dims at either end of their ranges. What is asked between those ends, or
// together with a dim that is not bound, is left out.
Cond SizeAdvice::AllThatIsAskedOf(SymbolId symbol) const {
  Cond all(true);
  for (const Cond need : needs_) {
    if (!ShareASymbol(need, env_.SymbolDim(symbol))) continue;
    for (const auto end : {&DimSpec::min, &DimSpec::max}) {
      Witness others;
      for (const SymbolId other : SymbolsOf(need)) {
        if (other == symbol || !promised_.IsBound(other)) continue;
        others.emplace_back(other, promised_.entries().at(other).sizes.*end);
      }
      const Cond there = AtSizes(need, others);
      if (SymbolsOf(there) == std::vector{symbol}) all = And(all, there);
    }
  }
  return all;
}

bool SizeAdvice::Adopt(SymbolId symbol, Dim dim, const SizeRange& range) {
  PromisedSizes changed = promised_;
  changed.Rebind(symbol, range);
  const auto is_broken = [&](Cond need) {
    // One that an empty dim would excuse is no requirement on that dim.
    return ShareASymbol(SplitOffEmpty(env_, need, [](SymbolId) { return true; }).condition, dim) &&
           changed.Breaking(need).has_value();
  };
  if (std::ranges::any_of(needs_, is_broken)) return false;
  promised_ = std::move(changed);
  return true;
}

}  // namespace bbc::core
