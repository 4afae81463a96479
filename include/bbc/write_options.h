#pragma once

#include <cstdint>
#include <functional>

namespace bbc {

// Told how far the copying of weights has come.
using Progress = std::function<void(std::uint64_t done_bytes, std::uint64_t total_bytes)>;

struct WriteOptions {
  // Refer to the model's own files of weights, in place of copying them. They must be in the
  // artifact's folder or below it, and the artifact is wrong once they are rewritten.
  bool share_weights = false;
  // If false, the write fails where the path already holds anything but this very artifact.
  bool replace = true;
};

}  // namespace bbc
