#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bindings/spec.h"
#include "compilation/size_search.h"
#include "solve/solution.h"

namespace bbc::core {

// Picks sizes for all input dims that are not fixed, such that the bindings and some further
// conditions hold. A dim without a range stays as small as it can without being empty. Where the
// conditions tie dims together, those of earlier inputs get their way. Each answer is nothing if no
// such sizes were found.
class SizeChoice {
 public:
  SizeChoice(const Spec& spec, const Solution& solution, std::span<const SizeCondition> conditions);

  // No dim with a range is below `floor` if it can be helped.
  std::optional<NamedSizes> Least(std::int64_t floor = 0) const;
  // No dim is below its size in `least`.
  std::optional<NamedSizes> Greatest(const NamedSizes& least = {}) const;
  std::optional<NamedSizes> Midway(const NamedSizes& least, const NamedSizes& greatest) const;

 private:
  struct Free {
    std::string name;
    SymbolId symbol;
    std::optional<SizeRange> range;
  };
  struct Wish {
    std::int64_t size = 1;
    std::int64_t min = 0;
    std::int64_t max = SizeRange::kEndless;
  };
  using Point = std::vector<std::int64_t>;  // As `free_`.

  std::vector<Wish> Wishes() const;
  std::optional<NamedSizes> Nearest(std::vector<Wish> wishes) const;
  std::optional<Point> Find(const std::vector<Wish>& wishes) const;
  void Approach(std::size_t index, std::vector<Wish>& wishes, Point& point) const;
  NamedSizes Named(const Point& point) const;

  const Solution& solution_;
  std::vector<Cond> conditions_;
  std::vector<Free> free_;
};

}  // namespace bbc::core
