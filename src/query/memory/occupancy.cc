#include "query/memory/occupancy.h"

#include <algorithm>
#include <bit>

namespace bbc::core {
namespace {

// Holes that one search tries, which keeps the whole plan near linear.
constexpr int kMostHoles = 128;

}  // namespace

Occupancy::Occupancy(std::size_t times) : leaves_(std::bit_ceil(times)), periods_(2 * leaves_) {}

template <typename Visit>
void Occupancy::ForEachPeriod(std::size_t first, std::size_t last, const Visit& visit) const {
  for (std::size_t low = leaves_ + first, high = leaves_ + last + 1; low < high;
       low /= 2, high /= 2) {
    if (low % 2 == 1) visit(low++);
    if (high % 2 == 1) visit(--high);
  }
}

std::uint64_t Occupancy::FirstFit(std::size_t first, std::size_t last, std::uint64_t bytes) {
  obstacles_.clear();
  std::uint64_t top = 0;
  const auto avoid = [&](const Ranges& ranges) {
    if (ranges.empty()) return;
    obstacles_.emplace_back(ranges.data(), ranges.size());
    top = std::max(top, ranges.back().end);
  };
  ForEachPeriod(first, last, [&](std::size_t node) { avoid(periods_[node].sometime); });
  for (std::size_t low = (leaves_ + first) / 2, high = (leaves_ + last) / 2; low > 0;
       low /= 2, high /= 2) {
    avoid(periods_[low].throughout);
    if (high != low) avoid(periods_[high].throughout);
  }

  std::uint64_t offset = 0;
  int holes = 0;
  // It fits once each list in turn has let it be.
  for (std::size_t i = 0, passed = 0; passed < obstacles_.size();) {
    std::span<const Range>& rest = obstacles_[i];
    if (!rest.empty() && rest.front().end <= offset) {
      rest = {std::ranges::upper_bound(rest, offset, {}, &Range::end), rest.end()};
    }
    if (rest.empty() || rest.front().begin >= offset + bytes) {
      ++passed;
      if (++i == obstacles_.size()) i = 0;
      continue;
    }
    if (++holes > kMostHoles) return top;
    offset = rest.front().end;
    passed = 0;
  }
  return offset;
}

void Occupancy::Take(std::size_t first, std::size_t last, std::uint64_t offset,
                     std::uint64_t bytes) {
  const Range range = {.begin = offset, .end = offset + bytes};
  ForEachPeriod(first, last, [&](std::size_t node) {
    if (node < leaves_) Add(periods_[node].throughout, range);
    while (node > 0 && Add(periods_[node].sometime, range)) node /= 2;
  });
}

void Occupancy::Clear() {
  // Unlike clear(), this keeps the memory.
  for (Period& period : periods_) {
    period.throughout.resize(0);
    period.sometime.resize(0);
  }
}

bool Occupancy::Add(Ranges& ranges, Range range) {
  Range* const first = std::ranges::lower_bound(ranges, range.begin, {}, &Range::end);
  if (first == ranges.end() || first->begin > range.end) {
    ranges.insert(first, range);
    return true;
  }
  if (first->begin <= range.begin && range.end <= first->end) return false;
  Range* const after = std::ranges::upper_bound(first, ranges.end(), range.end, {}, &Range::begin);
  *first = {.begin = std::min(first->begin, range.begin),
            .end = std::max((after - 1)->end, range.end)};
  ranges.erase(first + 1, after);
  return true;
}

}  // namespace bbc::core
