#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/types.h"

namespace bbc {

namespace core {
struct ModelState;
struct SizedState;
}  // namespace core

// The inputs and outputs of the main graph, or of a recording's first function.
struct Signature {
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::vector<InputDim> dims;
};

// The memory that one value of the main graph and its views share. Steps count the graph's nodes
// in the order of the artifact, from 0; a use inside a subgraph counts at the node that holds it.
struct Buffer {
  std::size_t root = 0;            // The index of the value that owns the memory.
  std::vector<std::size_t> views;  // Results of Reshape, Squeeze, Identity and the like.
  bool weight = false;             // A weight or a constant, not an activation.
  std::size_t first_step = 0;      // Inputs and weights live from the first step,
  std::size_t last_step = 0;       // and outputs and weights to the last.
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

// A model at given input sizes.
class BBC_API SizedModel {
 public:
  // False if the sizes are incomplete, or break a requirement or an assumption.
  bool ok() const;
  const std::vector<Diagnostic>& diagnostics() const;

  // Nothing if the shape depends on data or is unknown, or if the sizes were refused.
  std::optional<std::vector<std::int64_t>> shape(std::size_t value) const;
  std::optional<std::vector<std::int64_t>> shape(std::string_view name) const;
  std::optional<PeakMemory> peak_memory() const;

 private:
  friend class TypedModel;
  explicit SizedModel(std::shared_ptr<const core::SizedState> state);

  std::shared_ptr<const core::SizedState> state_;
};

// What a fresh Result and a loaded Artifact both know. Answers are built when asked for, and are
// empty if no model could be loaded. Copies share one model. Const members may be called from many
// threads.
class BBC_API TypedModel {
 public:
  // True if no diagnostic is an error.
  bool ok() const;
  const std::vector<Diagnostic>& diagnostics() const;

  Signature signature() const;
  // Conditions without which the model fails.
  std::vector<Condition> requirements() const;
  // Conditions that the shapes rely on.
  std::vector<Condition> assumptions() const;

  std::size_t value_count() const;
  std::optional<Value> value(std::size_t index) const;
  // Without a function: in the main graph and its subgraphs, or else in the first function that
  // has the name.
  std::optional<Value> FindValue(std::string_view name, std::string_view function = "") const;

  // In order of their roots. Empty for a recording.
  std::vector<Buffer> buffers() const;
  // Of all stored tensors, inline and external.
  std::uint64_t weight_bytes() const;

  // By the names of the input dims: {{"batch", 1}, {"sequence", 128}}.
  SizedModel AtSizes(const std::map<std::string, std::int64_t>& sizes) const;
  // By the shapes of the inputs: {{"input_ids", {1, 128}}}.
  SizedModel AtShapes(const std::map<std::string, std::vector<std::int64_t>>& shapes) const;

 protected:
  explicit TypedModel(std::shared_ptr<core::ModelState> state);
  core::ModelState* state() const { return state_.get(); }

 private:
  friend struct core::ModelState;
  std::shared_ptr<core::ModelState> state_;
};

}  // namespace bbc
