#include "query/memory/offsets.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <random>
#include <utility>

#include "query/memory/occupancy.h"

namespace bbc::core {
namespace {

constexpr std::uint64_t kMostArenaBytes = std::numeric_limits<std::int64_t>::max();
// Further rounds aim at a waste of 1/200 of the live peak while they are cheap, and then at 1/25.
constexpr std::size_t kCheapPlacements = 1'500;
constexpr std::uint64_t kAmbitiousShare = 200;
constexpr std::uint64_t kAcceptableShare = 25;
constexpr std::size_t kMostPlacements = 80'000;
constexpr std::size_t kMostRounds = 512;
constexpr std::size_t kRoundsPerStart = 32;

// What goes first.
enum class Precedence : std::uint8_t { kSize, kArea, kLifetime };
constexpr std::array kPrecedences = {Precedence::kSize, Precedence::kArea, Precedence::kLifetime};

// "Greedy by size" (Pisarchyk and Lee, arXiv:2001.03288) with the lowest fit. While that wastes
// memory, other orders are tried, and then the blocks that stick out move up in each.
class Packer {
 public:
  Packer(std::span<const Block> blocks, std::uint64_t alignment) : count_(blocks.size()) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const Block& block = blocks[i];
      if (block.bytes == 0) continue;
      items_.push_back({.block = block,
                        .index = i,
                        .padded = (block.bytes + alignment - 1) & ~(alignment - 1),
                        .lifetime = block.last - block.first + 1});
    }
  }

  std::optional<Packing> Run() && {
    const std::size_t times = CompressTime();
    const std::uint64_t floor = PaddedPeak(times);
    const std::size_t rounds =
        std::clamp(kMostPlacements / (items_.size() + 1), kPrecedences.size(), kMostRounds);
    Occupancy occupancy(times);
    std::optional<Packing> best;
    for (std::size_t round = 0; round < rounds; ++round) {
      if (round < kPrecedences.size() || round % kRoundsPerStart == 0) {
        Prefer(kPrecedences.at(round % kPrecedences.size()));
      }
      std::optional<Packing> packing = PlaceAll(occupancy);
      if (!packing) break;
      Promote(*packing, floor);
      if (!best || packing->bytes < best->bytes) best = std::move(packing);
      const bool is_cheap = (round + 1) * items_.size() < kCheapPlacements;
      if (best->bytes <= floor + (floor / (is_cheap ? kAmbitiousShare : kAcceptableShare))) break;
      occupancy.Clear();
    }
    return best;
  }

 private:
  struct Item {
    Block block;
    std::size_t index = 0;
    std::uint64_t padded = 0;
    std::size_t lifetime = 0;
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

  void Prefer(Precedence precedence) {
    for (Item& item : items_) {
      const auto size =
          static_cast<double>(precedence == Precedence::kLifetime ? 1 : item.block.bytes);
      item.priority =
          size * static_cast<double>(precedence == Precedence::kSize ? 1 : item.lifetime);
    }
  }

  std::optional<Packing> PlaceAll(Occupancy& occupancy) {
    std::ranges::sort(items_, [](const Item& a, const Item& b) {
      if (a.priority != b.priority) return a.priority > b.priority;
      if (a.padded != b.padded) return a.padded > b.padded;
      return std::pair(a.block.first, a.index) < std::pair(b.block.first, b.index);
    });
    Packing packing{.offsets = std::vector<std::uint64_t>(count_)};
    for (const auto& [block, index, padded, lifetime, priority] : items_) {
      const std::uint64_t offset = occupancy.FirstFit(block.first, block.last, padded);
      if (offset + padded > kMostArenaBytes) return std::nullopt;
      occupancy.Take(block.first, block.last, offset, padded);
      packing.offsets[index] = offset;
      packing.bytes = std::max(packing.bytes, offset + block.bytes);
    }
    return packing;
  }

  // By uneven factors, or two blocks could take turns for ever. The standard fixes the generator's
  // numbers, so a plan is the same everywhere.
  void Promote(const Packing& packing, std::uint64_t floor) {
    for (Item& item : items_) {
      if (packing.offsets[item.index] + item.padded <= floor) continue;
      item.priority *= 1 + (static_cast<double>(random_() % 768) / 256);
    }
  }

  std::size_t count_;
  std::vector<Item> items_;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
};

}  // namespace

std::optional<Packing> PackBlocks(std::span<const Block> blocks, std::uint64_t alignment) {
  return Packer(blocks, alignment).Run();
}

}  // namespace bbc::core
