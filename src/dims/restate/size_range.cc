#include "dims/size_range.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "dims/env.h"
#include "dims/expr/integers.h"
#include "dims/expr/node.h"
#include "dims/prove/sweep.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// Where no sweep is complete, this many sizes are tried one by one.
constexpr std::int64_t kMaxTriedSizes = 1 << 14;

// Finds the longest progression of counts that avoids some runs. A count stands for the size
// `unit * count + offset`.
class GapFinder {
 public:
  GapFinder(IntRange counts, std::int64_t unit, std::int64_t offset)
      : counts_(counts), unit_(unit), offset_(offset) {}

  // `failing` is in order of `first`, and the period of each run is a multiple of `stride`.
  void TryStride(std::int64_t stride, const std::vector<SweepRun>& failing) {
    std::vector<Wide> next(static_cast<std::size_t>(stride));
    const auto next_of = [&](Wide count) -> Wide& { return next[FloorRemainder(count, stride)]; };
    for (Wide count = counts_.low; count < Wide{counts_.low} + stride; ++count) {
      next_of(count) = count;
    }
    for (const SweepRun& run : failing) {
      Wide& first = next_of(run.first);
      Consider(first, Wide{run.first} - stride, stride);
      first = std::max(first, Wide{run.last} + stride);
    }
    for (const Wide first : next) Consider(first, counts_.high, stride);
  }

  std::optional<SizeRange> best() const { return best_; }

 private:
  void Consider(Wide first, Wide last, std::int64_t stride) {
    const Wide min = (first * unit_) + offset_;
    if (first > last || min >= kNoUpperEnd || !FitsInt64(Wide{stride} * unit_)) return;
    const Wide count = ((last - first) / stride) + 1;
    const std::int64_t step = count == 1 ? 1 : stride * unit_;
    const bool multiples = count > 1 && stride > 1 && min % step == 0;
    const std::tuple merit((2 * count) + (multiples ? 3 : 0), -stride, first);
    if (best_ && merit <= best_merit_) return;
    best_merit_ = merit;
    const Wide max = count == 1 ? min : std::min<Wide>((last * unit_) + offset_, kNoUpperEnd);
    best_ = Tightened({static_cast<std::int64_t>(min), static_cast<std::int64_t>(max), step});
  }

  IntRange counts_;
  std::int64_t unit_;
  std::int64_t offset_;
  std::optional<SizeRange> best_;
  std::tuple<Wide, std::int64_t, Wide> best_merit_;
};

// Shortens `values` to those that were examined.
std::vector<SweepRun> FailingRuns(const CondNode& condition, IntRange& values) {
  const auto no_others = [](SymbolId) { return std::optional<std::int64_t>(); };
  Sweep sweep = SweepCondition(
      condition, {.symbol = condition.outline.symbol->id, .range = values, .others = no_others});
  if (sweep.complete && !condition.outline.partial) {
    std::erase_if(sweep.runs, [](const SweepRun& run) { return run.holds; });
    std::ranges::sort(sweep.runs, {}, &SweepRun::first);
    return std::move(sweep.runs);
  }
  values.high = values.low + std::min({values.high - values.low, kMaxTriedSizes});
  std::vector<SweepRun> failing;
  for (std::int64_t tried = 0; tried <= values.high - values.low; ++tried) {
    const std::int64_t value = values.low + tried;
    if (Evaluate(Cond(&condition), [&](SymbolId) { return value; }) != true) {
      failing.push_back({.first = value, .last = value});
    }
  }
  return failing;
}

}  // namespace

SizeRange Tightened(SizeRange range) {
  if (range.min < 0 || range.min > range.max || range.step < 1) return range;
  if (range.max != SizeRange::kEndless) range.max -= (range.max - range.min) % range.step;
  if (range.min == range.max) range.step = 1;
  return range;
}

std::string ToString(const SizeRange& range) {
  if (range.min == range.max) return fmt::to_string(range.min);
  if (range.step != 1) return fmt::format("{}..{}:{}", range.min, range.max, range.step);
  if (range.max == SizeRange::kEndless) return fmt::format("{} or more", range.min);
  return fmt::format("{}..{}", range.min, range.max);
}

std::vector<Cond> Within(Dim dim, const SizeRange& range) {
  const Cond below = range.max == SizeRange::kEndless ? Cond(true) : Le(dim, range.max);
  std::vector<Cond> conditions = {And(Ge(dim, range.min), below),
                                  Eq(Mod(dim, range.step), range.min % range.step)};
  std::erase_if(conditions, [](Cond each) { return each.is_true(); });
  return conditions;
}

bool IsBoundOn(Dim dim, Cond condition) {
  const CondNode* node = condition.node();
  return node != nullptr && (node->kind == CondKind::kGe || node->kind == CondKind::kLe) &&
         node->left_dim() == dim;
}

std::optional<SizeRange> LongestRangeWhere(Cond condition, const SizeRange& sizes) {
  if (condition.node() != nullptr && condition.node()->outline.several_symbols) return std::nullopt;
  const std::int64_t offset = sizes.min % sizes.step;
  const Cond of_counts = Substitute(condition, [&](SymbolId) {
    return std::optional((condition.node()->outline.symbol->dim() * sizes.step) + offset);
  });
  if (of_counts.node() == nullptr) return of_counts.is_true() ? std::optional(sizes) : std::nullopt;

  IntRange counts = {.low = sizes.min / sizes.step, .high = (sizes.max - offset) / sizes.step};
  const std::vector<SweepRun> failing = FailingRuns(*of_counts.node(), counts);
  GapFinder finder(counts, sizes.step, offset);
  const std::int64_t period = of_counts.node()->outline.period;
  for (std::int64_t stride = 1; stride <= std::min(period, kMaxSweepResidues); ++stride) {
    if (period % stride == 0) finder.TryStride(stride, failing);
  }
  return finder.best();
}

}  // namespace bbc::core
