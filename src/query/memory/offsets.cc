#include "query/memory/offsets.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "query/memory/occupancy.h"

namespace bbc::core {
namespace {

constexpr std::uint64_t kMostArenaBytes = std::numeric_limits<std::int64_t>::max();
// Further rounds stop within this share of the live peak, or after this many placements in all.
constexpr std::uint64_t kGoodEnoughShare = 200;
constexpr std::size_t kMostPlacements = 12'000;
constexpr std::size_t kFewestRounds = 2;
constexpr std::size_t kMostRounds = 64;

// "Greedy by size" (Pisarchyk and Lee, arXiv:2001.03288) with the lowest fit. While that wastes
// memory, the blocks that stick out move up in the order, and all are placed again.
class Packer {
 public:
  Packer(std::span<const Block> blocks, std::uint64_t alignment) : count_(blocks.size()) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const Block& block = blocks[i];
      if (block.bytes == 0) continue;
      items_.push_back({.block = block,
                        .index = i,
                        .padded = (block.bytes + alignment - 1) & ~(alignment - 1),
                        .priority = static_cast<double>(block.bytes)});
    }
  }

  std::optional<Packing> Run() && {
    const std::size_t times = CompressTime();
    const std::uint64_t floor = PaddedPeak(times);
    const std::size_t rounds =
        std::clamp(kMostPlacements / (items_.size() + 1), kFewestRounds, kMostRounds);
    Occupancy occupancy(times);
    std::optional<Packing> best;
    for (std::size_t round = 0; round < rounds; ++round) {
      std::optional<Packing> packing = PlaceAll(occupancy);
      if (!packing) break;
      Promote(*packing, floor);
      if (!best || packing->bytes < best->bytes) best = std::move(packing);
      if (best->bytes <= floor + (floor / kGoodEnoughShare)) break;
      occupancy.Clear();
    }
    return best;
  }

 private:
  struct Item {
    Block block;
    std::size_t index = 0;
    std::uint64_t padded = 0;
    double priority = 0;
  };

  // A new time starts only where a block starts after another has ended. Gives their number.
  std::size_t CompressTime() {
    std::size_t steps = 1;
    for (const Item& item : items_) steps = std::max(steps, item.block.last + 1);
    std::vector<bool> starts(steps);
    std::vector<bool> ends(steps);
    for (const Item& item : items_) starts[item.block.first] = ends[item.block.last] = true;
    std::vector<std::size_t> time_of(steps);
    std::size_t time = 0;
    bool ended = false;
    for (std::size_t step = 0; step < steps; ++step) {
      if (starts[step] && std::exchange(ended, false)) ++time;
      time_of[step] = time;
      ended = ended || ends[step];
    }
    for (Item& item : items_) {
      item.block.first = time_of[item.block.first];
      item.block.last = time_of[item.block.last];
    }
    return time + 1;
  }

  // It wraps only where no packing fits.
  std::uint64_t PaddedPeak(std::size_t times) const {
    std::vector<std::uint64_t> live(times + 1);
    for (const Item& item : items_) {
      live[item.block.first] += item.padded;
      live[item.block.last + 1] -= item.padded;
    }
    std::partial_sum(live.begin(), live.end(), live.begin());
    return std::ranges::max(live);
  }

  std::optional<Packing> PlaceAll(Occupancy& occupancy) {
    std::ranges::sort(items_, [](const Item& a, const Item& b) {
      if (a.priority != b.priority) return a.priority > b.priority;
      return std::pair(a.block.first, a.index) < std::pair(b.block.first, b.index);
    });
    Packing packing{.offsets = std::vector<std::uint64_t>(count_)};
    for (const auto& [block, index, padded, priority] : items_) {
      const std::uint64_t offset = occupancy.FirstFit(block.first, block.last, padded);
      if (offset + padded > kMostArenaBytes) return std::nullopt;
      occupancy.Take(block.first, block.last, offset, padded);
      packing.offsets[index] = offset;
      packing.bytes = std::max(packing.bytes, offset + block.bytes);
    }
    return packing;
  }

  void Promote(const Packing& packing, std::uint64_t floor) {
    for (Item& item : items_) {
      if (packing.offsets[item.index] + item.padded > floor) item.priority *= 2.5;
    }
  }

  std::size_t count_;
  std::vector<Item> items_;
};

}  // namespace

std::optional<Packing> PackBlocks(std::span<const Block> blocks, std::uint64_t alignment) {
  return Packer(blocks, alignment).Run();
}

}  // namespace bbc::core
