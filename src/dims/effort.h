#pragma once

#include <algorithm>
#include <cstdint>

namespace bbc::core {

// The work that proofs may still do, in steps of about one atom visited. It is counted and not
// timed, so answers are the same on every machine. While it is spent, only ranges decide
// conditions.
class Effort {
 public:
  // docs/limits.md states it.
  static constexpr std::int64_t kMost = 20'000'000;

  bool spent() const { return left_ <= 0; }
  std::int64_t left() const { return left_; }
  void Spend(std::int64_t steps) { left_ -= steps; }
  // Nothing is saved up past the limit, and no debt is kept.
  void Grant(std::int64_t steps) {
    left_ = std::min(std::max<std::int64_t>(left_, 0) + steps, limit_);
  }
  void Limit(std::int64_t most) { left_ = limit_ = std::min(most, kMost); }

 private:
  std::int64_t limit_ = kMost;
  std::int64_t left_ = kMost;
};

}  // namespace bbc::core
