#pragma once

#include <cstdint>

// docs/limits.md states each of these.
namespace bbc::core {

inline constexpr int kMaxRank = 64;
// Subgraphs inside subgraphs. Protobuf's parser, and so every runtime, stops at the same depth.
inline constexpr int kMaxNesting = 31;
// Calls and subgraphs together, along one path.
inline constexpr int kMaxCallDepth = 200;
// Elements of a tensor that the constant evaluator reads or tracks one by one.
inline constexpr std::int64_t kMaxKnownElements = 1024;
// Nodes of the type lattice, the built-in ones included.
inline constexpr int kMaxTypes = 256;

}  // namespace bbc::core
