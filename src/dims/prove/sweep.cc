#include "dims/prove/sweep.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "dims/expr/arena.h"
#include "dims/prove/bounds.h"

namespace bbc::core {
namespace {

constexpr int kMaxRunsPerResidue = 48;
constexpr std::int64_t kStepsPerPiece = 2;
constexpr Wide kEndless = Wide{1} << 100;

// A value, and how it changes with each step.
struct LinearPiece {
  Wide value = 0;
  Wide slope = 0;
};

// Evaluates at one value of the symbol, and finds for how many steps all that it saw stays linear.
class PieceEvaluator {
 public:
  PieceEvaluator(const SweepLine& line, Wide at, std::int64_t period)
      : line_(line), symbol_{at, period} {}

  Wide steps() const { return steps_; }
  bool failed() const { return failed_; }

  // Nothing on a division by zero.
  std::optional<bool> Holds(const CondNode& condition) {
    if (condition.is_comparison()) {
      condition.arena->effort().Spend(kStepsPerPiece * condition.outline.size);
      divided_by_zero_ = false;
      const LinearPiece left = OfDim(condition.left_dim());
      KeepOrder(left, {.value = condition.right});
      if (divided_by_zero_) return std::nullopt;
      return Satisfies(condition.kind, left.value, condition.right);
    }
    const bool decisive = condition.kind == CondKind::kOr;
    std::optional<bool> result = !decisive;
    for (const CondNode* part : condition.parts) {
      const std::optional<bool> holds = Holds(*part);
      if (holds == decisive) return decisive;
      if (!holds) result = std::nullopt;
    }
    return result;
  }

 private:
  LinearPiece Checked(LinearPiece piece) {
    if (FitsInt64(piece.value) && FitsInt64(piece.slope)) return piece;
    failed_ = true;
    return {};
  }

  // Ends the piece before the order of the two changes.
  void KeepOrder(LinearPiece a, LinearPiece b) {
    const Wide gap = a.value - b.value;
    const Wide drift = a.slope - b.slope;
    if (drift == 0 || (gap != 0 && (gap < 0) == (drift < 0))) return;
    steps_ = std::min(steps_, gap == 0 ? 1 : CeilQuotient(Magnitude(gap), Magnitude(drift)));
  }

  LinearPiece OfDim(Dim dim) {
    LinearPiece sum = {.value = dim.offset()};
    if (dim.node() == nullptr) return sum;
    for (const Term& term : dim.node()->terms) {
      LinearPiece product = {.value = term.coefficient};
      for (const Atom* atom : term.factors) product = Multiply(product, OfAtom(*atom));
      sum = {sum.value + product.value, sum.slope + product.slope};
    }
    return Checked(sum);
  }

  LinearPiece Multiply(LinearPiece a, LinearPiece b) {
    if (a.slope != 0 && b.slope != 0) {
      steps_ = 1;
      return Checked({.value = a.value * b.value});
    }
    return Checked({a.value * b.value, (a.value * b.slope) + (a.slope * b.value)});
  }

  LinearPiece OfAtom(const Atom& atom) {
    if (atom.id == line_.symbol) return symbol_;
    if (atom.kind == AtomKind::kSymbol) {
      const std::optional<std::int64_t> value = line_.others(atom.id);
      failed_ |= !value;
      return {.value = value.value_or(0)};
    }
    LinearPiece result = OfDim(atom.operands[0]);
    for (const Dim operand : std::span(atom.operands).subspan(1)) {
      result = Apply(atom.kind, result, OfDim(operand));
    }
    return result;
  }

  LinearPiece Apply(AtomKind kind, LinearPiece a, LinearPiece b) {
    if (kind == AtomKind::kQuotient) return Quotient(a, b);
    if (kind == AtomKind::kBroadcast) {
      KeepOrder(a, {.value = 1});
      return a.value == 1 ? b : a;
    }
    KeepOrder(a, b);
    return (a.value < b.value) == (kind == AtomKind::kMin) ? a : b;
  }

  LinearPiece Quotient(LinearPiece a, LinearPiece b) {
    if (b.slope != 0) steps_ = 1;
    if (b.value == 0) {
      divided_by_zero_ = true;
      return {};
    }
    if (a.slope % b.value != 0) steps_ = 1;
    return Checked({FloorQuotient(a.value, b.value), a.slope / b.value});
  }

  const SweepLine& line_;
  LinearPiece symbol_;
  Wide steps_ = kEndless;
  bool divided_by_zero_ = false;
  bool failed_ = false;
};

// Tells whether it reached the end of the range.
bool SweepResidue(const CondNode& condition, const SweepLine& line, Wide at, Sweep& sweep) {
  for (int count = 0; count < kMaxRunsPerResidue && at < kNoUpperEnd; ++count) {
    PieceEvaluator evaluator(line, at, sweep.period);
    const bool admitted = std::ranges::all_of(
        line.given, [&](const CondNode* given) { return evaluator.Holds(*given) != false; });
    const std::optional<bool> holds = admitted ? evaluator.Holds(condition) : std::nullopt;
    if (evaluator.failed()) return false;

    Wide steps = evaluator.steps();
    if (line.range.has_high()) steps = std::min(steps, ((line.range.high - at) / sweep.period) + 1);
    const Wide last = at + ((steps - 1) * sweep.period);
    if (steps != kEndless && last >= kNoUpperEnd) return false;
    if (holds) {
      sweep.runs.push_back({.first = static_cast<std::int64_t>(at),
                            .last = static_cast<std::int64_t>(std::min<Wide>(last, kNoUpperEnd)),
                            .holds = *holds});
    }
    at = last + sweep.period;
    if (steps == kEndless || (line.range.has_high() && at > line.range.high)) return true;
  }
  return false;
}

std::int64_t JointPeriod(std::int64_t period, const CondNode& condition) {
  return std::min(std::lcm(period, condition.outline.period), kLongestPeriod);
}

}  // namespace

bool Sweep::Has(bool holds) const {
  return std::ranges::find(runs, holds, &SweepRun::holds) != runs.end();
}

Sweep SweepCondition(const CondNode& condition, const SweepLine& line) {
  Sweep sweep = {.period = condition.outline.period};
  if (!line.range.has_low()) return sweep;
  for (const CondNode* given : line.given) sweep.period = JointPeriod(sweep.period, *given);
  Wide residues = std::min<Wide>(sweep.period, Wide{line.range.high} - line.range.low + 1);
  sweep.complete = residues <= kMaxSweepResidues;
  // The sweep cannot be complete, but a few residues may already show what is asked.
  if (!sweep.complete) residues = 4;

  bool seen_true = false;
  bool seen_false = false;
  for (Wide residue = 0; residue < residues; ++residue) {
    const std::size_t known = sweep.runs.size();
    const bool finished = SweepResidue(condition, line, line.range.low + residue, sweep);
    for (const SweepRun& run : std::span(sweep.runs).subspan(known)) {
      (run.holds ? seen_true : seen_false) = true;
    }
    const bool enough = line.stop_when_mixed && seen_true && seen_false;
    sweep.complete &= finished && !enough;
    if (enough || (!finished && residue >= 4)) break;
  }
  return sweep;
}

Sweep SweepSoleSymbol(const CondNode& condition, bool stop_when_mixed) {
  if (condition.arena->effort().spent()) return {};
  const Atom& symbol = *condition.outline.symbol;
  CondParts given;
  std::int64_t period = condition.outline.period;
  for (const CondNode* fact : condition.arena->knowledge().FactsAbout(symbol.id)) {
    const Outline& outline = fact->outline;
    if (outline.several_symbols || outline.nonlinear || outline.partial) continue;
    if (JointPeriod(period, *fact) > kMaxSweepResidues) continue;
    period = JointPeriod(period, *fact);
    given.push_back(fact);
  }
  const auto no_others = [](SymbolId) { return std::optional<std::int64_t>(); };
  return SweepCondition(condition, {.symbol = symbol.id,
                                    .range = RangeOf(symbol.dim()),
                                    .others = no_others,
                                    .given = given,
                                    .stop_when_mixed = stop_when_mixed});
}

}  // namespace bbc::core
