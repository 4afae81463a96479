#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/types.h"

// What `bbc inspect` and `bbc explain` show, as data.
namespace bbc {

struct SlotUse {
  std::string name;
  std::string role;
  std::string component;
  std::map<std::string, std::string> storage;  // Port to type id, as bound.
  std::size_t nodes = 0;
};

// Each value counts under one heading.
struct ValueCounts {
  std::size_t exact = 0;  // A concrete type, and a shape that follows from the input sizes.
  std::size_t data_dependent = 0;
  std::size_t unknown = 0;
};

// A place where a type or shape first became unknown.
struct UnknownCause {
  Place place;
  std::string reason;
  std::size_t values = 0;  // How many values are unknown because of it.
};

// The releases of a runtime that can load and run a model, as far as bbc knows.
struct RuntimeRange {
  std::vector<std::string> releases;  // Such as "1.18", oldest first.
  std::vector<std::string> limits;    // What rules out the others, such as "IR version 10".
  std::string text;                   // "ONNX Runtime 1.18 to 1.32 (IR version 10)"
};

// The least, a middling and the greatest shapes of the dynamic inputs, as TensorRT asks for them.
// Each of the three is one call that meets the bindings and all requirements.
struct ShapeProfile {
  struct Input {
    std::string name;
    std::vector<std::int64_t> min;
    std::vector<std::int64_t> opt;
    std::vector<std::int64_t> max;
  };
  std::vector<Input> inputs;
  std::vector<std::string> open_dims;  // With no range, these stay as small as they can.
  std::string obstacle;                // Why there is no profile; empty if there is one.
};

struct Inspection {
  std::vector<SlotUse> slots;
  ValueCounts counts;
  std::vector<UnknownCause> unknowns;  // Those with the most values first.
  // For the input dims that are not fixed, sizes at which to measure memory: the top of a bound
  // range, and else a small size that the model accepts, if one was found.
  std::map<std::string, std::int64_t> sample_sizes;
  ShapeProfile profile{};
  std::int64_t ir_version = 0;
  std::map<std::string, int> opsets;        // By domain; ONNX's own is "".
  std::optional<RuntimeRange> onnxruntime;  // Nothing for a recording, or a model with errors.
};

// One value in the chain behind a type and shape.
struct ChainLink {
  Value value;
  std::string excerpt;  // The node that makes it, with its operand types; empty if left out.
  std::optional<ExportedFrom> from;
  std::vector<std::string> reasons;
  std::vector<std::size_t> causes;  // Positions in the chain.
};

}  // namespace bbc
