#include "dims/prove/bisect.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "dims/expr/arena.h"
#include "dims/prove/bounds.h"
#include "dims/prove/learn.h"

namespace bbc::core {
namespace {

constexpr std::int64_t kEvaluatedStretch = 64;
constexpr int kMaxStretches = 64;
constexpr std::int64_t kFarthestTail = std::int64_t{1} << 24;

class Bisection {
 public:
  explicit Bisection(const CondNode& condition)
      : condition_(condition), arena_(*condition.arena), symbol_(*condition.outline.symbol) {}

  Sweep Run() && {
    const IntRange range = RangeOf(symbol_.dim());
    if (range.low < 0 || range.low > kFarthestTail) return {};
    // Past some size, the faster growing side decides.
    for (std::int64_t length = kEvaluatedStretch; length <= kFarthestTail; length *= 64) {
      const IntRange tail = {.low = range.low + length, .high = range.high};
      const Truth truth = tail.low > tail.high ? Truth::kNo : TruthThroughout(tail);
      if (truth == Truth::kUnknown) continue;
      sweep_.complete = Cover({.low = range.low, .high = std::min(range.high, tail.low - 1)});
      if (tail.low <= tail.high) AddRun(tail, truth == Truth::kYes);
      break;
    }
    return std::move(sweep_);
  }

 private:
  Truth TruthThroughout(IntRange values) {
    const Dim symbol = symbol_.dim();
    const Cond inside =
        And(Ge(symbol, values.low), values.has_high() ? Le(symbol, values.high) : Cond(true));
    if (Prove(inside) == Truth::kNo) return Truth::kNo;
    arena_.knowledge().Push();
    LearnCondition(inside);
    const Truth truth = Prove(Cond(&condition_));
    arena_.knowledge().Pop();
    return truth;
  }

  bool Cover(IntRange values) {
    if (++stretches_ > kMaxStretches || arena_.effort().spent()) return false;
    if (values.high - values.low < kEvaluatedStretch) return EvaluateEach(values);
    if (const Truth truth = TruthThroughout(values); truth != Truth::kUnknown) {
      AddRun(values, truth == Truth::kYes);
      return true;
    }
    const std::int64_t middle = values.low + ((values.high - values.low) / 2);
    return Cover({.low = values.low, .high = middle}) &&
           Cover({.low = middle + 1, .high = values.high});
  }

  // False on a division by zero.
  bool EvaluateEach(IntRange values) {
    arena_.effort().Spend(kEvaluatedStretch * condition_.outline.size);
    for (std::int64_t value = values.low; value <= values.high; ++value) {
      const auto at = [&](SymbolId id) {
        return id == symbol_.id ? std::optional(value) : std::nullopt;
      };
      const auto excludes = [&](const CondNode* fact) { return Evaluate(Cond(fact), at) == false; };
      if (std::ranges::any_of(arena_.knowledge().FactsAbout(symbol_.id), excludes)) continue;
      const std::optional<bool> holds = Evaluate(Cond(&condition_), at);
      if (!holds) return false;
      AddRun(IntRange::Only(value), *holds);
    }
    return true;
  }

  void AddRun(IntRange values, bool holds) {
    if (!sweep_.runs.empty() && sweep_.runs.back().holds == holds) {
      sweep_.runs.back().last = values.high;
    } else {
      sweep_.runs.push_back({.first = values.low, .last = values.high, .holds = holds});
    }
  }

  const CondNode& condition_;
  DimArena& arena_;
  const Atom& symbol_;
  Sweep sweep_;
  int stretches_ = 0;
};

}  // namespace

Sweep BisectSoleSymbol(const CondNode& condition) { return Bisection(condition).Run(); }

}  // namespace bbc::core
