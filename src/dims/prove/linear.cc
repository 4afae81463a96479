#include "dims/prove/linear.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "dims/expr/integers.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxEliminationRows = 128;

// The signs of the coefficients, a bit for each variable, spare most looks at the coefficients.
struct EliminationRow : LinearConstraint {
  std::uint32_t positive = 0;
  std::uint32_t negative = 0;
};

// Dropping a constraint is always sound, and is the answer to overflow and to too many rows.
class Elimination {
 public:
  Elimination(std::span<const LinearConstraint> constraints, std::size_t width, int& effort)
      : width_(width), effort_(effort) {
    rows_.reserve(constraints.size());
    for (const LinearConstraint& constraint : constraints) Add(constraint);
  }

  bool FindsContradiction() {
    while (!contradiction_ && !rows_.empty() && effort_ > 0) {
      if (!SolveAnEquality()) Eliminate(CheapestVariable());
    }
    return contradiction_;
  }

 private:
  void Add(const LinearConstraint& constraint) {
    --effort_;
    EliminationRow row = {constraint};
    const std::span<std::int64_t> coefficients = std::span(row.coefficients).first(width_);
    std::int64_t divisor = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      if (coefficients[i] == 0) continue;
      (coefficients[i] > 0 ? row.positive : row.negative) |= 1U << i;
      if (divisor != 1) divisor = std::gcd(divisor, coefficients[i]);
    }
    if (divisor == 0) {
      contradiction_ |= row.equality ? row.constant != 0 : row.constant < 0;
      return;
    }
    if (divisor > 1) {
      contradiction_ |= row.equality && row.constant % divisor != 0;
      for (std::int64_t& coefficient : coefficients) coefficient /= divisor;
      row.constant = static_cast<std::int64_t>(FloorQuotient(row.constant, divisor));
    }
    for (EliminationRow& old : rows_) {
      if (old.positive == row.positive && old.negative == row.negative && !old.equality &&
          !row.equality && old.coefficients == row.coefficients) {
        old.constant = std::min(old.constant, row.constant);
        return;
      }
    }
    if (rows_.size() < kMaxEliminationRows) rows_.push_back(row);
  }

  // Adds `x*a + y*b`.
  void AddCombination(Wide x, const LinearConstraint& a, Wide y, const LinearConstraint& b) {
    LinearConstraint sum = {.equality = a.equality && b.equality};
    bool fits = true;
    const auto combine = [&](std::int64_t from_a, std::int64_t from_b) {
      const Wide value = (x * from_a) + (y * from_b);
      fits &= Magnitude(value) < kNoUpperEnd;
      return static_cast<std::int64_t>(value);
    };
    for (std::size_t i = 0; i < width_; ++i) {
      sum.coefficients[i] = combine(a.coefficients[i], b.coefficients[i]);
    }
    sum.constant = combine(a.constant, b.constant);
    if (fits) Add(sum);
  }

  // Moves the rows that mention the variable to `taken_`.
  void TakeRowsWith(std::size_t variable) {
    const auto taken = std::ranges::partition(
        rows_, [&](const EliminationRow& row) { return row.coefficients[variable] == 0; });
    taken_.assign(taken.begin(), taken.end());
    rows_.erase(taken.begin(), taken.end());
  }

  // Substitutes for the variable with the least coefficient in some equality.
  bool SolveAnEquality() {
    const auto found = std::ranges::find(rows_, true, &LinearConstraint::equality);
    if (found == rows_.end()) return false;
    const LinearConstraint equality = *found;
    const auto weight = [](std::int64_t c) {
      return c == 0 ? Wide{kNoUpperEnd} + 1 : Magnitude(c);
    };
    const auto variable =
        static_cast<std::size_t>(std::ranges::min_element(equality.coefficients, {}, weight) -
                                 equality.coefficients.begin());
    const Wide pivot = equality.coefficients[variable];
    TakeRowsWith(variable);
    for (const LinearConstraint& row : taken_) {
      const Wide coefficient = row.coefficients[variable];
      AddCombination(Magnitude(pivot), row, pivot < 0 ? coefficient : -coefficient, equality);
    }
    return true;
  }

  // Prefers a variable whose elimination loses nothing over the integers, then the fewest rows.
  std::size_t CheapestVariable() const {
    struct Uses {
      int rows = 0;
      bool scaled = false;
    };
    std::array<Uses, kMaxLinearVariables> lower_bounds;
    std::array<Uses, kMaxLinearVariables> upper_bounds;
    for (const EliminationRow& row : rows_) {
      for (std::uint32_t left = row.positive | row.negative; left != 0; left &= left - 1) {
        const int variable = std::countr_zero(left);
        const std::int64_t coefficient = row.coefficients[variable];
        Uses& uses = (coefficient > 0 ? lower_bounds : upper_bounds)[variable];
        ++uses.rows;
        uses.scaled |= coefficient > 1 || coefficient < -1;
      }
    }
    std::optional<std::pair<bool, int>> least;
    std::size_t cheapest = 0;
    for (std::size_t variable = 0; variable < width_; ++variable) {
      const auto [lower, scaled_lower] = lower_bounds[variable];
      const auto [upper, scaled_upper] = upper_bounds[variable];
      const std::pair cost(scaled_lower && scaled_upper, (lower * upper) - lower - upper);
      if (lower + upper != 0 && (!least || cost < *least)) {
        least = cost;
        cheapest = variable;
      }
    }
    return cheapest;
  }

  void Eliminate(std::size_t variable) {
    TakeRowsWith(variable);
    for (const LinearConstraint& lower : taken_) {
      if (lower.coefficients[variable] < 0) continue;
      for (const LinearConstraint& upper : taken_) {
        if (upper.coefficients[variable] > 0) continue;
        if (contradiction_ || effort_ <= 0 || rows_.size() == kMaxEliminationRows) return;
        AddCombination(-upper.coefficients[variable], lower, lower.coefficients[variable], upper);
      }
    }
  }

  std::size_t width_;
  int& effort_;
  std::vector<EliminationRow> rows_;
  std::vector<EliminationRow> taken_;
  bool contradiction_ = false;
};

}  // namespace

bool IsInfeasible(std::span<const LinearConstraint> constraints, std::size_t width, int& effort) {
  return Elimination(constraints, width, effort).FindsContradiction();
}

}  // namespace bbc::core
