#include "dims/prove/refute.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "dims/expr/arena.h"
#include "dims/expr/polynomial.h"
#include "dims/prove/bounds.h"
#include "dims/prove/linear.h"

namespace bbc::core {
namespace {

// Rows read or derived in all the cases of one proof.
constexpr int kMaxProofEffort = 3000;
constexpr std::int64_t kStepsPerRow = 4;
constexpr std::int64_t kStepsPerConstraint = 16;

// All constraints hold, and one case of each choice.
struct ProofCase {
  std::vector<LinearConstraint> constraints;
  std::vector<std::vector<ProofCase>> choices;
};

Polynomial Difference(Dim a, Dim b) { return Polynomial(a).Add(b, -1); }

// Translates a condition and all that bears on it. What does not fit is left out, which is sound.
class ProofBuilder {
 public:
  ProofBuilder(const CondNode& goal, bool holds, std::span<const CondNode* const> facts)
      : arena_(*goal.arena) {
    // Cases are split in the order in which they are added, so the goal's own come first.
    AddWithDefinitions(goal, holds);
    for (const CondNode* fact : facts) AddWithDefinitions(*fact, true);
  }

  const ProofCase& root() const { return root_; }
  std::size_t width() const { return variables_.size(); }

 private:
  void AddWithDefinitions(const CondNode& condition, bool holds) {
    std::size_t defined = variables_.size();
    AddCondition(root_, condition, holds);
    for (; defined < variables_.size(); ++defined) Define(Monomial(variables_[defined]));
  }

  std::optional<std::size_t> VariableFor(const Monomial& monomial) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(variables_, monomial) - variables_.begin());
    if (index == kMaxLinearVariables) return std::nullopt;
    if (index == variables_.size()) variables_.push_back(monomial);
    return index;
  }

  void AddConstraint(ProofCase& to, const Polynomial& polynomial, bool equality) {
    if (!polynomial.valid() || polynomial.constant_term() == kNoLowerEnd) return;
    LinearConstraint constraint = {.constant = polynomial.constant_term(), .equality = equality};
    for (const Term& term : polynomial.variable_terms()) {
      const std::optional<std::size_t> variable = VariableFor(term.factors);
      if (!variable) return;
      constraint.coefficients[*variable] = term.coefficient;
    }
    to.constraints.push_back(constraint);
  }
  void AddNonNegative(ProofCase& to, const Polynomial& value) { AddConstraint(to, value, false); }
  void AddZero(ProofCase& to, const Polynomial& value) { AddConstraint(to, value, true); }

  void AddNonZero(ProofCase& to, const Polynomial& value) {
    std::vector<ProofCase> cases(2);
    AddNonNegative(cases[0], Polynomial(value).Add(-1));
    AddNonNegative(cases[1], value.Scaled(-1).Add(-1));
    to.choices.push_back(std::move(cases));
  }

  void AddCondition(ProofCase& to, const CondNode& condition, bool holds) {
    if (condition.is_comparison()) {
      AddComparison(to, condition, holds);
    } else if ((condition.kind == CondKind::kAnd) == holds) {
      for (const CondNode* part : condition.parts) AddCondition(to, *part, holds);
    } else {
      std::vector<ProofCase> cases;
      for (const CondNode* part : condition.parts) AddCondition(cases.emplace_back(), *part, holds);
      to.choices.push_back(std::move(cases));
    }
  }

  void AddComparison(ProofCase& to, const CondNode& comparison, bool holds) {
    const Polynomial excess = Difference(comparison.left_dim(), comparison.right);
    if (comparison.kind == CondKind::kLe || comparison.kind == CondKind::kGe) {
      const bool upward = (comparison.kind == CondKind::kGe) == holds;
      AddNonNegative(to, excess.Scaled(upward ? 1 : -1).Add(holds ? 0 : -1));
    } else if ((comparison.kind == CondKind::kEq) == holds) {
      AddZero(to, excess);
    } else {
      AddNonZero(to, excess);
    }
  }

  // States that `value` is within `range` times `unit`, which is never negative.
  void AddRange(const Polynomial& value, IntRange range, const Polynomial& unit) {
    if (range.has_low()) AddNonNegative(root_, Polynomial(value).Add(unit, -range.low));
    if (range.has_high()) AddNonNegative(root_, unit.Scaled(range.high).Add(value, -1));
  }

  void Define(const Monomial& monomial) {
    const Polynomial value(Term{1, monomial});
    AddRange(value, RangeOf(monomial), Polynomial(1));
    if (monomial.size() > 1) {
      for (const Atom* atom : monomial) DefineProduct(value, *atom);
      return;
    }
    const Atom& atom = *monomial[0];
    if (atom.kind == AtomKind::kSymbol) DefineSymbol(atom);
    if (atom.kind == AtomKind::kQuotient) DefineQuotient(atom);
    if (atom.kind == AtomKind::kBroadcast) DefineBroadcast(atom);
    if (atom.is_extremum()) DefineExtremum(atom);
  }

  void DefineProduct(const Polynomial& product, const Atom& factor) {
    const Polynomial rest = product.Collect(&factor).first;
    if (!rest.valid() || RangeOf(rest.terms()[0].factors).low < 0) return;
    IntRange range = RangeOf(factor.dim());
    if (range.low == 0) range.low = kNoLowerEnd;  // The product's own range says as much.
    AddRange(product, range, rest);
  }

  void DefineSymbol(const Atom& atom) {
    const Symbol& symbol = arena_.symbol(atom.id);
    if (symbol.min.node() != nullptr) AddNonNegative(root_, Difference(atom.dim(), symbol.min));
    if (symbol.max.node() != nullptr) AddNonNegative(root_, Difference(symbol.max, atom.dim()));
    AddZero(root_, Difference(atom.dim(), arena_.knowledge().DefinitionOf(atom.id).value));
  }

  // Nothing here may imply that the divisor is not 0.
  void DefineQuotient(const Atom& atom) {
    const Dim dividend = atom.operands[0];
    const Dim divisor = atom.operands[1];
    const Polynomial remainder =
        Polynomial(dividend).Add(Polynomial(divisor) * Polynomial(atom.dim()), -1);
    const std::int64_t least_divisor = RangeOf(divisor).low;
    if (least_divisor >= 1) {
      AddNonNegative(root_, remainder);
      AddNonNegative(root_, Polynomial(divisor - 1).Add(remainder, -1));
    } else if (least_divisor == 0 && RangeOf(dividend).low >= 0) {
      AddNonNegative(root_, remainder);
      AddNonNegative(root_, Difference(dividend, atom.dim()));
    }
  }

  void DefineExtremum(const Atom& atom) {
    std::vector<ProofCase> cases;
    for (const Dim operand : atom.operands) {
      const Polynomial gap = Difference(operand, atom.dim());
      AddNonNegative(root_, gap.Scaled(atom.kind == AtomKind::kMin ? 1 : -1));
      AddZero(cases.emplace_back(), gap);
    }
    root_.choices.push_back(std::move(cases));
  }

  // It is its first operand that is not 1, or else its last.
  void DefineBroadcast(const Atom& atom) {
    std::vector<ProofCase> cases;
    ProofCase earlier_are_one;
    for (const Dim operand : atom.operands) {
      ProofCase& chosen = cases.emplace_back(earlier_are_one);
      AddZero(chosen, Difference(operand, atom.dim()));
      if (operand != atom.operands.back()) AddNonZero(chosen, Difference(operand, 1));
      AddZero(earlier_are_one, Difference(operand, 1));
    }
    root_.choices.push_back(std::move(cases));
  }

  DimArena& arena_;
  ProofCase root_;
  std::vector<Monomial> variables_;
};

class CaseSplitter {
 public:
  explicit CaseSplitter(std::size_t width) : width_(width) {}

  int rows_used() const { return kMaxProofEffort - effort_; }

  // Whether `added` contradicts the cases entered so far. Choices before `next` have been made.
  bool Contradicts(const ProofCase& added, std::size_t next) {
    if (--effort_ <= 0) return false;
    const std::size_t constraint_count = constraints_.size();
    const std::size_t choice_count = choices_.size();
    constraints_.insert(constraints_.end(), added.constraints.begin(), added.constraints.end());
    for (const std::vector<ProofCase>& choice : added.choices) choices_.push_back(&choice);

    const auto contradicts = [&](const ProofCase& option) { return Contradicts(option, next + 1); };
    const bool result =
        IsInfeasible(constraints_, width_, effort_) ||
        (next < choices_.size() && std::ranges::all_of(*choices_[next], contradicts));
    constraints_.resize(constraint_count);
    choices_.resize(choice_count);
    return result;
  }

 private:
  std::size_t width_;
  int effort_ = kMaxProofEffort;
  std::vector<LinearConstraint> constraints_;
  std::vector<const std::vector<ProofCase>*> choices_;
};

}  // namespace

bool Refute(const CondNode& condition, bool holds, std::span<const CondNode* const> facts) {
  const ProofBuilder builder(condition, holds, facts);
  CaseSplitter splitter(builder.width());
  const bool refuted = splitter.Contradicts(builder.root(), 0);
  condition.arena->effort().Spend((kStepsPerConstraint * std::ssize(builder.root().constraints)) +
                                  (kStepsPerRow * splitter.rows_used()));
  return refuted;
}

}  // namespace bbc::core
