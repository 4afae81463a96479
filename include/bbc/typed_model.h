#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/cost.h"
#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/planning.h"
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
  std::vector<DataDim> data_dims{};  // Of all values, not only of the outputs.
};

// A model at given input sizes.
class BBC_API SizedModel {
 public:
  // False if the sizes are incomplete, overflow, or break a bound, a requirement or an assumption.
  bool ok() const;
  const std::vector<Diagnostic>& diagnostics() const;

  // Nothing only if there is no such value, or if the sizes were refused.
  std::optional<SizedValue> value(std::size_t index) const;
  std::optional<SizedValue> FindValue(std::string_view name) const;
  // Nothing also if the shape depends on data or is unknown.
  std::optional<std::vector<std::int64_t>> shape(std::size_t value) const;
  std::optional<std::vector<std::int64_t>> shape(std::string_view name) const;

  // Nothing for a recording.
  std::optional<PeakMemory> peak_memory() const;
  std::optional<Cost> cost() const;
  // `alignment` is a power of two.
  ArenaPlan PlanArena(std::uint64_t alignment = kDefaultAlignment) const;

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
  // The input that first has a dim of this name, or the value whose size data decides.
  std::optional<Value> FindSourceOfDim(std::string_view name) const;

  // Of the main graph, in the order in which they run. Empty for a recording.
  std::vector<GraphNode> nodes() const;
  // In order of their roots. Empty for a recording.
  std::vector<Buffer> buffers() const;
  // Of all stored tensors, inline and external.
  std::uint64_t weight_bytes() const;
  // A copy of a value whose buffer is a weight, as ONNX's raw data. Nothing for any other value,
  // for strings and sparse tensors, and if its file has changed.
  std::optional<std::string> weight_data(std::size_t value) const;

  // As formulas. Nothing for a recording, or a model with errors.
  std::optional<Cost> cost() const;
  // One plan for every size in the bound ranges, or diagnostics that say why there is none.
  ArenaPlan PlanArena(std::uint64_t alignment = kDefaultAlignment) const;

  // By the names of the input dims: {{"batch", 1}, {"sequence", 128}}. One that the bindings derive
  // may be left out, and one that data decides may be given.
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
