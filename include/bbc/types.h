#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"

// Types, shapes and values as plain data.
namespace bbc {

// A node of the type lattice.
struct Type {
  std::string id;  // Such as "tensor.f32".
  std::string parent;
  bool abstract = false;
  std::string ffi_name;
  std::uint64_t wire_hash = 0;  // 0: none.
  std::string denotation;
  int element_bits = 0;  // Of a tensor. 0 for strings, and for a type that is not ONNX's.
};

// When a size becomes known, earliest first.
enum class Stage : std::uint8_t {
  kConstant,
  kInputSizes,
  kData,
  kUnknown,  // bbc could not derive it.
};

struct Dimension {
  std::optional<std::int64_t> size;  // If it is a constant.
  std::string formula;               // In Python syntax, such as "past + sequence"; "?" if none.
  Stage stage = Stage::kUnknown;
};

struct Value {
  std::size_t index = 0;  // Among all values of the model, in subgraphs and functions too.
  std::string name;
  Place place;
  // Of a sequence, optional or map, these two describe the tensors inside.
  Type type;
  std::optional<std::vector<Dimension>> shape;  // Nothing if it has no known rank.
  Stage stage = Stage::kUnknown;                // The latest of any dim.
  std::string text;                             // "f32[batch, 3]", "seq(i64[2])"
};

// A size of the model's inputs that the model leaves open.
struct InputDim {
  std::string name;           // The identifier that formulas use.
  std::string declared_name;  // The model's own spelling; empty if it has none.
  std::string input;          // Where it first appears.
  int axis = 0;
  std::optional<std::int64_t> fixed;  // The number that the bindings gave it.
};

// A condition on input dims, such as "sequence <= 136", and the first node that brought it up.
struct Condition {
  std::string text;
  Place place;
};

}  // namespace bbc
