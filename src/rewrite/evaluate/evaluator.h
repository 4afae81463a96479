#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "rewrite/site.h"

namespace bbc::core::rewrite {

inline constexpr std::string_view kNotExact = "bbc cannot be sure to get a runtime's exact result";

// Computes nodes of constants. A result that is too large to store still counts as a constant, so
// that a small piece of it can be.
class Evaluator {
 public:
  bool HasConstantOperands(const Site& site) const;
  // For such a node: why it cannot be computed or, if this is empty, its results are constants.
  std::string_view Admit(const Site& site);

  // The rest is for a node that was admitted.

  // 0 for one whose size only the elements decide.
  static std::int64_t BytesOfResults(const Site& site);
  bool IsWorthReading(const Site& site) const;
  bool ReadsOutside(const Site& site) const;
  std::optional<Dense> Evaluate(const Site& site, int output);

 private:
  // What computing a value takes.
  struct Cost {
    std::int64_t nodes = 0;
    std::int64_t bytes = 0;  // Of the results that are not stored.
    bool outside = false;
  };
  Cost CostOfOperands(const Site& site) const;
  // Of an operand that is computable, but not stored.
  std::optional<Dense> Passing(const Site& site, ValueId value);

  absl::flat_hash_map<ValueId, Cost> computable_;
  // Many nodes may each take a piece of one.
  absl::flat_hash_map<ValueId, Dense> passed_;
  std::int64_t passed_bytes_ = 0;
};

}  // namespace bbc::core::rewrite
