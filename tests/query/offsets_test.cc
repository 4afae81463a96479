#include "query/memory/offsets.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace bbc::core {
namespace {

void ExpectSoundPacking(const std::vector<Block>& blocks, std::uint64_t alignment) {
  const Packing packing = PackBlocks(blocks, alignment).value_or(Packing());
  ASSERT_EQ(packing.offsets.size(), blocks.size());
  std::uint64_t top = 0;
  for (std::size_t a = 0; a < blocks.size(); ++a) {
    ASSERT_EQ(packing.offsets[a] % alignment, 0U);
    top = std::max(top, packing.offsets[a] + blocks[a].bytes);
    for (std::size_t b = 0; b < a; ++b) {
      if (blocks[a].last < blocks[b].first || blocks[b].last < blocks[a].first) continue;
      const std::uint64_t begin = std::max(packing.offsets[a], packing.offsets[b]);
      const std::uint64_t end =
          std::min(packing.offsets[a] + blocks[a].bytes, packing.offsets[b] + blocks[b].bytes);
      if (begin < end) FAIL() << "blocks " << a << " and " << b << " overlap";
    }
  }
  EXPECT_EQ(packing.bytes, top);
}

std::vector<Block> RandomBlocks(std::mt19937& random, std::size_t count) {
  const std::size_t steps = 1 + (random() % (2 * count + 1));
  const std::size_t longest = 1 + (random() % steps);
  std::vector<Block> blocks(count);
  for (Block& block : blocks) {
    block.bytes = random() % (std::uint64_t{1} << (random() % 14));
    block.first = random() % steps;
    block.last = block.first + (random() % longest);
  }
  return blocks;
}

TEST(PackBlocks, NeverOverlapsBlocksThatAreLiveTogether) {
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    ExpectSoundPacking(RandomBlocks(random, seed % 40), std::uint64_t{1} << (seed % 8));
  }
}

// Every other address is free for a while, which is more holes than one search tries.
TEST(PackBlocks, StaysSoundWhereMemoryIsBrokenUp) {
  std::vector<Block> blocks;
  blocks.reserve(1000);
  for (std::size_t i = 0; i < 600; ++i) blocks.push_back({.bytes = 64, .last = i % 2});
  for (std::size_t i = 0; i < 400; ++i) blocks.push_back({.bytes = 48, .first = 1, .last = 1});
  ExpectSoundPacking(blocks, 16);
}

// By size alone, both blocks of 3 take offset 0, and the arena is 7.
TEST(PackBlocks, DoesBetterThanOneGreedyPass) {
  const std::vector<Block> chain = {{3, 0, 1}, {2, 1, 2}, {2, 2, 3}, {3, 3, 4}};
  EXPECT_EQ(PackBlocks(chain, 1).value_or(Packing()).bytes, 5U);
}

TEST(PackBlocks, RefusesAnArenaPast63Bits) {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 62;
  EXPECT_TRUE(PackBlocks(std::vector<Block>{{kHuge, 0, 0}, {kHuge, 1, 1}}, 1));
  EXPECT_FALSE(PackBlocks(std::vector<Block>(5, {kHuge, 0, 0}), 1));
  EXPECT_FALSE(PackBlocks(std::vector<Block>(3, {1, 0, 0}), 2 * kHuge));
}

}  // namespace
}  // namespace bbc::core
