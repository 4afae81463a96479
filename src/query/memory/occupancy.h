#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace bbc::core {

// Which addresses are taken at which times: a segment tree over time, whose nodes hold merged
// address ranges. So a search meets runs of blocks, and not each block.
class Occupancy {
 public:
  explicit Occupancy(std::size_t times);

  // The lowest address with `bytes` free from `first` to `last`. Where the memory is too broken up
  // to search it all, the address above all that is taken.
  std::uint64_t FirstFit(std::size_t first, std::size_t last, std::uint64_t bytes);
  void Take(std::size_t first, std::size_t last, std::uint64_t offset, std::uint64_t bytes);
  void Clear();

 private:
  struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };
  using Ranges = absl::InlinedVector<Range, 1>;  // Sorted, and none touches another.
  struct Period {
    Ranges throughout;  // Of the blocks that were filed at this node.
    Ranges sometime;    // Of those, and of the blocks filed below it.
  };

  // False if it was there already.
  static bool Add(Ranges& ranges, Range range);
  // The fewest nodes that make up the times.
  template <typename Visit>
  void ForEachPeriod(std::size_t first, std::size_t last, const Visit& visit) const;

  std::size_t leaves_;
  std::vector<Period> periods_;  // Node n has the children 2n and 2n + 1.
  std::vector<std::span<const Range>> obstacles_;
};

}  // namespace bbc::core
