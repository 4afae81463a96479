#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"

// What one run of a model costs, as plain data. docs/planning.md says what is counted.
namespace bbc {

struct Amount {
  std::string formula;  // Of the dims, in Python syntax; "?" if a constant in it overflows.
  // Nothing if a dim in the formula has no size or bound, or if the number overflows.
  std::optional<std::uint64_t> value;
  bool at_most = false;  // Data decides it, and `value` is a bound.
};

// The share of one op, or of one element type.
struct CostShare {
  std::string name;  // "MatMul", "com.microsoft.Attention" or "f32".
  Amount macs;
  Amount result_bytes;
  std::size_t nodes = 0;           // Of an op.
  std::uint64_t weight_bytes = 0;  // Of a type.
};

// Nodes that may multiply, and are missing from the count for one reason.
struct UncountedNodes {
  Place place;  // The first.
  std::string reason;
  std::size_t nodes = 0;
};

struct Cost {
  Amount macs;                      // Multiply-adds. A lower bound, unless `uncounted` is empty.
  Amount result_bytes;              // All that the main graph's nodes write.
  std::size_t unsized_results = 0;  // Those that are missing from `result_bytes`.
  // At given sizes: the buffers that are live at the peak. At others, the peak may be elsewhere.
  std::optional<Amount> peak_bytes;
  std::optional<Amount> cache_bytes_per_token;  // Of a decoder with a key-value cache.
  std::vector<CostShare> by_op;                 // The largest first.
  std::vector<CostShare> by_type;
  std::vector<UncountedNodes> uncounted;
};

}  // namespace bbc
