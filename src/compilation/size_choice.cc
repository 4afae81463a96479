#include "compilation/size_choice.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>

#include "compilation/bind_inputs.h"
#include "dims/size_range.h"

namespace bbc::core {
namespace {

// With more dims than this, any sizes that fit will do.
constexpr std::size_t kMaxApproachedDims = 32;

}  // namespace

SizeChoice::SizeChoice(const Spec& spec, const Solution& solution,
                       std::span<const SizeCondition> conditions)
    : solution_(solution), conditions_(BoundRanges(spec, solution)) {
  for (const SizeCondition& each : conditions) conditions_.push_back(each.condition);
  for (const InputDim& dim : solution.input_dims) {
    const SymbolId symbol = solution.env->FindSymbol(dim.name);
    if (!symbol || dim.dim.constant() || solution.derived_symbols.contains(symbol)) continue;
    const BoundDim* bound = FindBoundDim(spec, dim);
    const bool ranged = bound != nullptr && bound->second.ranged();
    free_.push_back(
        {dim.name, symbol, ranged ? std::optional(bound->second.range()) : std::nullopt});
  }
  std::ranges::stable_partition(free_, [](const Free& dim) { return dim.range.has_value(); });
}

std::optional<NamedSizes> SizeChoice::Least(std::int64_t floor) const {
  std::vector<Wish> wishes = Wishes();
  for (std::size_t i = 0; i < free_.size(); ++i) {
    const std::optional<SizeRange>& range = free_[i].range;
    if (!range) continue;
    const bool raised = range->min < floor && range->min < range->max;
    wishes[i].size = raised ? range->min + range->step : range->min;
  }
  return Nearest(std::move(wishes));
}

std::optional<NamedSizes> SizeChoice::Greatest(const NamedSizes& least) const {
  std::vector<Wish> wishes = Wishes();
  for (std::size_t i = 0; i < free_.size(); ++i) {
    if (const auto size = least.find(free_[i].name); size != least.end())
      wishes[i].min = size->second;
    wishes[i].size = free_[i].range ? wishes[i].max : std::max(wishes[i].size, wishes[i].min);
  }
  return Nearest(std::move(wishes));
}

std::optional<NamedSizes> SizeChoice::Midway(const NamedSizes& least,
                                             const NamedSizes& greatest) const {
  std::vector<Wish> wishes;
  for (const Free& dim : free_) {
    const std::int64_t min = least.at(dim.name);
    const std::int64_t max = greatest.at(dim.name);
    const std::int64_t step = dim.range ? dim.range->step : 1;
    wishes.push_back({Tightened({min, min + ((max - min) / 2), step}).max, min, max});
  }
  return Nearest(std::move(wishes));
}

std::vector<SizeChoice::Wish> SizeChoice::Wishes() const {
  std::vector<Wish> wishes;
  wishes.reserve(free_.size());
  for (const Free& dim : free_) {
    wishes.push_back(dim.range ? Wish{dim.range->min, dim.range->min, dim.range->max} : Wish());
  }
  return wishes;
}

std::optional<NamedSizes> SizeChoice::Nearest(std::vector<Wish> wishes) const {
  std::vector<Wish> granted = wishes;
  for (Wish& wish : granted) wish.min = wish.max = wish.size;
  if (const std::optional<Point> point = Find(granted)) return Named(*point);

  std::vector<Wish> filled = wishes;
  for (Wish& wish : filled) wish.min = std::max<std::int64_t>(wish.min, wish.size > 0 ? 1 : 0);
  std::optional<Point> found = Find(filled);
  if (!found) found = Find(wishes);
  if (!found) return std::nullopt;
  Point point = *std::move(found);
  if (free_.size() > kMaxApproachedDims) return Named(point);

  std::size_t index = 0;
  for (; index < free_.size() && free_[index].range; ++index) Approach(index, wishes, point);
  // An empty dim excuses the others from their requirements, so it is the last resort.
  for (std::size_t open = index; open < free_.size(); ++open) {
    if (wishes[open].min > 0 || wishes[open].max < 1) continue;
    wishes[open].min = 1;
    if (point[open] > 0) continue;
    if (std::optional<Point> moved = Find(wishes)) {
      point = *std::move(moved);
    } else {
      wishes[open].min = 0;
    }
  }
  for (; index < free_.size(); ++index) Approach(index, wishes, point);
  return Named(point);
}

// Any sizes that meet the conditions are a counterexample to "false".
std::optional<SizeChoice::Point> SizeChoice::Find(const std::vector<Wish>& wishes) const {
  std::vector<Interval> ranges(solution_.env->symbol_count(), {.min = 0});
  for (std::size_t i = 0; i < free_.size(); ++i) {
    ranges[free_[i].symbol.index()] = {wishes[i].min, wishes[i].max};
  }
  const std::optional<Witness> witness = FindCounterexample(Cond(false), conditions_, ranges);
  if (!witness) return std::nullopt;
  const std::map<SymbolId, std::int64_t> found(witness->begin(), witness->end());
  Point point;
  for (std::size_t i = 0; i < free_.size(); ++i) {
    const auto size = found.find(free_[i].symbol);
    point.push_back(size != found.end() ? size->second
                                        : std::clamp(wishes[i].size, wishes[i].min, wishes[i].max));
  }
  return point;
}

// Moves one dim of the point toward its wish by bisection, and then keeps it there.
void SizeChoice::Approach(std::size_t index, std::vector<Wish>& wishes, Point& point) const {
  Wish& wish = wishes[index];
  const std::int64_t direction = point[index] < wish.size ? 1 : -1;
  std::int64_t goal = wish.size;
  for (bool first = true; point[index] != goal; first = false) {
    const std::int64_t near = first ? goal : goal + ((point[index] - goal) / 2);
    wish.min = std::min(near, goal);
    wish.max = std::max(near, goal);
    if (std::optional<Point> nearer = Find(wishes)) {
      point = *std::move(nearer);
    } else {
      goal = near - direction;
    }
  }
  wish.min = wish.max = point[index];
}

NamedSizes SizeChoice::Named(const Point& point) const {
  NamedSizes sizes;
  for (std::size_t i = 0; i < free_.size(); ++i) sizes[free_[i].name] = point[i];
  for (const auto& [symbol, formula] : solution_.derived_symbols) {
    const std::optional<std::int64_t> size =
        Evaluate(formula, [&](SymbolId id) { return sizes.at(solution_.env->symbol(id).name); });
    if (size) sizes[solution_.env->symbol(symbol).name] = *size;
  }
  return sizes;
}

}  // namespace bbc::core
