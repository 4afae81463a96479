#include "dims/restate/describe.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "dims/expr/integers.h"
#include "dims/prove/bisect.h"
#include "dims/prove/sweep.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxDescribedIntervals = 4;

// The first wins a tie, and unknown loses.
Cond Shorter(Cond a, Cond b) { return !a.known() || (b.known() && SizeOf(b) < SizeOf(a)) ? b : a; }

// The values of some runs of one period.
class ValueSet {
 public:
  explicit ValueSet(std::int64_t period) : period_(period) {}

  void Add(std::int64_t first, std::int64_t last) { runs_.push_back({.low = first, .high = last}); }

  std::optional<std::int64_t> FirstFrom(std::int64_t from) const {
    std::optional<std::int64_t> first;
    for (const IntRange run : runs_) {
      const Wide value =
          from <= run.low ? run.low : Wide{from} + FloorRemainder(Wide{run.low} - from, period_);
      if (value <= run.high && (!first || value < *first)) first = static_cast<std::int64_t>(value);
    }
    return first;
  }

  // kNoUpperEnd if `to` is that and the set has no end; kNoLowerEnd if there is no such value.
  std::int64_t LastUpTo(std::int64_t to) const {
    std::int64_t last = kNoLowerEnd;
    for (const IntRange run : runs_) {
      if (run.low > to) continue;
      const std::int64_t value =
          run.high <= to ? run.high : to - FloorRemainder(Wide{to} - run.low, period_);
      last = std::max(last, value);
    }
    return last;
  }

 private:
  std::int64_t period_;
  std::vector<IntRange> runs_;
};

// The fewest intervals that hold all of `wanted` and none of `unwanted`, if there are few.
std::optional<std::vector<IntRange>> CoverValues(const ValueSet& wanted, const ValueSet& unwanted) {
  std::vector<IntRange> intervals;
  std::optional<std::int64_t> first = wanted.FirstFrom(kNoLowerEnd);
  while (first) {
    if (intervals.size() == kMaxDescribedIntervals) return std::nullopt;
    const std::optional<std::int64_t> stop = unwanted.FirstFrom(*first);
    intervals.push_back({.low = *first, .high = wanted.LastUpTo(stop.value_or(kNoUpperEnd))});
    first = stop ? wanted.FirstFrom(*stop) : std::nullopt;
  }
  return intervals;
}

// A condition on `dim` that is true for `wanted` and false for `unwanted`; unknown if it is long.
Cond SeparateValues(Dim dim, const ValueSet& wanted, const ValueSet& unwanted) {
  const std::optional<std::vector<IntRange>> intervals = CoverValues(wanted, unwanted);
  if (!intervals) return {};
  if (!unwanted.FirstFrom(kNoLowerEnd)) return Cond(true);
  const auto within = [&](IntRange range) {
    if (range.is_point()) return Eq(dim, range.low);
    const bool bound_below = unwanted.LastUpTo(range.low) != kNoLowerEnd;
    const bool bound_above = range.has_high() && unwanted.FirstFrom(range.high);
    return And(bound_below ? Ge(dim, range.low) : Cond(true),
               bound_above ? Le(dim, range.high) : Cond(true));
  };
  Cond any(false);
  for (const IntRange interval : *intervals) any = Or(any, within(interval));
  if (intervals->size() < 2) return any;

  // Gaps of one value are shorter to name than what surrounds them.
  Cond all = within({.low = intervals->front().low, .high = intervals->back().high});
  for (std::size_t i = 1; i < intervals->size(); ++i) {
    const std::int64_t gap = unwanted.LastUpTo((*intervals)[i].low);
    if (unwanted.FirstFrom((*intervals)[i - 1].high) != gap) return any;
    all = And(all, Ne(dim, gap));
  }
  return Shorter(any, all);
}

// For each residue of the period, whether the condition holds there; kUnknown if it never occurs.
using ResiduePattern = std::vector<Truth>;

std::optional<ResiduePattern> FoldPattern(const ResiduePattern& pattern, std::size_t modulus) {
  ResiduePattern folded(modulus, Truth::kUnknown);
  for (std::size_t residue = 0; residue < pattern.size(); ++residue) {
    if (pattern[residue] == Truth::kUnknown) continue;
    Truth& slot = folded[residue % modulus];
    if (slot != Truth::kUnknown && slot != pattern[residue]) return std::nullopt;
    slot = pattern[residue];
  }
  return folded;
}

Cond DescribeResidues(Dim symbol, const ResiduePattern& pattern) {
  ValueSet wanted(1);
  ValueSet unwanted(1);
  std::int64_t residue = 0;
  for (const Truth truth : pattern) {
    if (truth != Truth::kUnknown) (truth == Truth::kYes ? wanted : unwanted).Add(residue, residue);
    ++residue;
  }
  return SeparateValues(Mod(symbol, residue), wanted, unwanted);
}

// In terms of the least modulus that will do, unless the whole period is as short. Then it also
// covers what was learned before, so that the skips of a U-Net end as one `H % 16 == 0`.
Cond DescribePattern(Dim symbol, const ResiduePattern& pattern) {
  const Cond whole = DescribeResidues(symbol, pattern);
  for (std::size_t modulus = 1; modulus < pattern.size(); ++modulus) {
    if (pattern.size() % modulus != 0) continue;
    if (const std::optional<ResiduePattern> folded = FoldPattern(pattern, modulus)) {
      return Shorter(whole, DescribeResidues(symbol, *folded));
    }
  }
  return whole;
}

std::size_t ResidueOfRun(const Sweep& sweep, const SweepRun& run) {
  return static_cast<std::size_t>(FloorRemainder(run.first, sweep.period));
}

// As `(pattern and bounds) or other bounds`.
Cond DescribeAroundPattern(Dim symbol, const Sweep& sweep, const ResiduePattern& pattern) {
  ValueSet true_inside(sweep.period);
  ValueSet false_inside(sweep.period);
  ValueSet true_outside(sweep.period);
  ValueSet false_anywhere(sweep.period);
  for (const SweepRun& run : sweep.runs) {
    const bool inside = pattern.empty() || pattern[ResidueOfRun(sweep, run)] == Truth::kYes;
    if (inside) (run.holds ? true_inside : false_inside).Add(run.first, run.last);
    if (!inside && run.holds) true_outside.Add(run.first, run.last);
    if (!run.holds) false_anywhere.Add(run.first, run.last);
  }
  const Cond bounds = SeparateValues(symbol, true_inside, false_inside);
  if (pattern.empty()) return bounds;
  Cond others(false);
  if (const auto intervals = CoverValues(true_outside, false_anywhere)) {
    for (const IntRange interval : *intervals) {
      const bool from_start = false_anywhere.LastUpTo(interval.low) == kNoLowerEnd;
      others = Or(others, And(from_start ? Cond(true) : Ge(symbol, interval.low),
                              interval.has_high() ? Le(symbol, interval.high) : Cond(true)));
    }
    return Or(And(DescribePattern(symbol, pattern), bounds), others);
  }
  return {};
}

}  // namespace

std::optional<Cond> DescribeSoleSymbol(const CondNode& condition) {
  const Outline& outline = condition.outline;
  Sweep sweep = outline.partial ? Sweep() : SweepSoleSymbol(condition, /*stop_when_mixed=*/false);
  if (!sweep.complete && (outline.nonlinear || outline.partial))
    sweep = BisectSoleSymbol(condition);
  if (!sweep.complete || sweep.runs.empty()) return std::nullopt;
  const Dim symbol = condition.outline.symbol->dim();
  Cond best = DescribeAroundPattern(symbol, sweep, {});
  const bool one_bound = best.known() && SizeOf(best) <= 2;
  if (!one_bound && sweep.period > 1 && sweep.period <= kMaxSweepResidues) {
    // The residues at which it ever holds, and those at which it holds in the end.
    ResiduePattern ever(static_cast<std::size_t>(sweep.period), Truth::kUnknown);
    ResiduePattern finally = ever;
    for (const SweepRun& run : sweep.runs) {
      const std::size_t residue = ResidueOfRun(sweep, run);
      finally[residue] = run.holds ? Truth::kYes : Truth::kNo;
      if (ever[residue] != Truth::kYes) ever[residue] = finally[residue];
    }
    best = Shorter(best, DescribeAroundPattern(symbol, sweep, ever));
    if (finally != ever) best = Shorter(best, DescribeAroundPattern(symbol, sweep, finally));
  }
  return best.known() ? std::optional(best) : std::nullopt;
}

}  // namespace bbc::core
