#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Packs blocks of memory with known lifetimes. It knows nothing of models.
namespace bbc::core {

struct Block {
  std::uint64_t bytes = 0;  // Below 2^63.
  std::size_t first = 0;    // Inclusive steps.
  std::size_t last = 0;
};

struct Packing {
  std::vector<std::uint64_t> offsets;
  std::uint64_t bytes = 0;
};

// Blocks that are live together do not overlap, and each offset is a multiple of `alignment`, a
// power of two. Nothing if that takes 2^63 bytes or more.
std::optional<Packing> PackBlocks(std::span<const Block> blocks, std::uint64_t alignment);

}  // namespace bbc::core
