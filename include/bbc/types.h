#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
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

// The least and the greatest element of an integer input.
struct ElementBounds {
  Dimension min;
  Dimension max;
  Place place;  // The node that fails on any other, or the entry of the spec that promises these.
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
  // Of an input: the elements that the model takes, and those that the bindings promise.
  std::optional<ElementBounds> elements;
  std::optional<ElementBounds> promised_elements;
};

// The sizes `min`, `min + step` and so on up to `max`.
struct SizeRange {
  static constexpr std::int64_t kEndless = std::numeric_limits<std::int64_t>::max();

  std::int64_t min = 0;
  std::int64_t max = kEndless;
  std::int64_t step = 1;

  bool Contains(std::int64_t size) const {
    return min <= size && size <= max && (size - min) % step == 0;
  }
  bool operator==(const SizeRange&) const = default;
};

// A size of the model's inputs that the model leaves open.
struct InputDim {
  std::string name;           // The identifier that formulas use.
  std::string declared_name;  // The model's own spelling; empty if it has none.
  std::string input;          // Where it first appears.
  int axis = 0;
  std::optional<std::int64_t> fixed;  // The number that the bindings gave it.
  std::optional<SizeRange> range{};   // Or the sizes that they keep it to.
  std::string formula{};              // How they derive it from other dims, if they do.
};

// A size that only data decides.
struct DataDim {
  std::string name;
  std::string min;                 // Inclusive bounds that the model itself keeps, as formulas.
  std::string max;                 // Empty: none.
  std::string value;               // The first whose shape has it,
  Place place;                     // and the node that makes that value.
  std::optional<SizeRange> range;  // What the bindings promise of it.
  std::string formula;
};

// A condition on input dims, such as "sequence <= 136", and the first node that brought it up.
struct Condition {
  std::string text;
  Place place;
};

}  // namespace bbc
