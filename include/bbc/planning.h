#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"

// What a runtime needs to run the main graph, as plain data. Values are named by their index, and
// a step is a position in `nodes()`. docs/planning.md is the manual.
namespace bbc {

// A single number or string is a list of one. Tensors and subgraphs are not given.
struct NodeAttribute {
  std::vector<std::int64_t> ints;
  std::vector<float> floats;
  std::vector<std::string> strings;
};

struct GraphNode {
  std::string name;
  std::string domain;  // Empty for ONNX's own.
  std::string op;
  int opset = 0;
  std::vector<std::optional<std::size_t>> inputs;  // Nothing for one that is left out.
  std::vector<std::optional<std::size_t>> outputs;
  std::map<std::string, NodeAttribute> attributes;  // Those that the model states.
  // False if each result is a view, a constant or a size tensor.
  bool computes = true;
};

// The memory that one value of the main graph and its views share. A use inside a subgraph counts
// at the node that holds it.
struct Buffer {
  std::size_t root = 0;            // The index of the value that owns the memory.
  std::vector<std::size_t> views;  // Results of Reshape, Squeeze, Identity and the like.
  bool weight = false;             // A weight or a constant, not an activation.
  std::size_t first_step = 0;      // Inputs and weights live from the first step,
  std::size_t last_step = 0;       // and outputs and weights to the last.
  bool size_tensor = false;        // Its contents follow from the input sizes.
};

// The most memory that the main graph's activations need at once, inputs and outputs included, if
// each is freed after its last use. What a node needs inside itself or its subgraphs is left out.
struct PeakMemory {
  std::uint64_t bytes = 0;
  Place place;  // The node at which it is first reached.
  // Buffers whose size depends on data or is unknown. They are not counted in `bytes`, which is
  // then only a lower bound.
  std::size_t unsized_buffers = 0;
};

// A value at given input sizes. What data decides, or bbc could not derive, is left empty.
struct SizedValue {
  std::size_t index = 0;
  std::optional<std::vector<std::int64_t>> shape;
  std::optional<std::uint64_t> bytes;  // Packed as ONNX's raw data is.
  // Of a size tensor or a small integer constant of the main graph, in row-major order. A bool is
  // 0 or 1.
  std::optional<std::vector<std::int64_t>> contents;
};

// Where a value is kept while the model runs.
enum class Home : std::uint8_t {
  kInner,  // It belongs to a subgraph or a function, which the plan leaves to its node.
  kArena,
  kWeight,
  kSizeTensor,  // Nowhere: SizedValue::contents has it.
  kUnsized,     // The runtime must allocate it. A warning of the plan says why.
};

struct Placement {
  Home home = Home::kInner;
  // In the arena. Where the size varies, `bytes` is the most that the value can take.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

// What `malloc` and `new` give.
inline constexpr std::uint64_t kDefaultAlignment = 16;

// One block of memory for the main graph's activations, inputs and outputs included.
struct ArenaPlan {
  std::vector<Diagnostic> diagnostics;
  std::uint64_t alignment = 0;  // Of each offset. 0 if there is no plan.
  std::uint64_t bytes = 0;
  std::vector<Placement> values;  // By index. A view has the placement of its root.
  std::size_t unsized_buffers = 0;

  // The most that is live at once, without padding. No arena can be smaller.
  std::uint64_t live_bytes = 0;
  std::size_t peak_step = 0;
  Place peak;

  std::map<std::string, std::int64_t>
      sizes;                   // Of the open input dims, or the tops of their ranges.
  bool covers_ranges = false;  // It holds at every size in the bound ranges.

  bool ok() const { return alignment != 0; }
};

}  // namespace bbc
