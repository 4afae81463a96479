#include "bbc/typed_model.h"

#include <utility>

#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "onnx/stored_data.h"
#include "query/cost/cost.h"
#include "query/describe.h"
#include "query/memory/bytes.h"
#include "query/memory/schedule.h"

namespace bbc {

TypedModel::TypedModel(std::shared_ptr<core::ModelState> state) : state_(std::move(state)) {}

bool TypedModel::ok() const { return state_ && state_->log.ok(); }

const std::vector<Diagnostic>& TypedModel::diagnostics() const {
  return state_ ? state_->log.all() : core::OutOfMemoryDiagnostics();
}

Signature TypedModel::signature() const { return core::Ask(state(), &core::SignatureOf); }

std::vector<Condition> TypedModel::requirements() const {
  return core::Ask(state(), [](const core::Compilation& compilation) {
    auto conditions = core::PublicConditions(compilation.model, compilation.solution.requirements);
    for (std::size_t i = 0; compilation.kept && i < compilation.kept->requirements.size(); ++i) {
      conditions[i].place = compilation.kept->requirements[i].origin;
    }
    return conditions;
  });
}

std::vector<Condition> TypedModel::assumptions() const {
  return core::Ask(state(), [](const core::Compilation& compilation) {
    return core::PublicConditions(compilation.model, compilation.solution.assumptions);
  });
}

std::size_t TypedModel::value_count() const {
  return state_ && state_->compilation ? state_->model->values.size() : 0;
}

std::optional<Value> TypedModel::value(std::size_t index) const {
  if (index >= value_count()) return std::nullopt;
  return core::Ask(state(), [&](const core::Compilation& compilation) {
    return std::optional(state_->describer.Describe(compilation, core::ValueId(index)));
  });
}

std::optional<Value> TypedModel::FindValue(std::string_view name, std::string_view function) const {
  const core::ValueId found = core::Ask(state(), [&](const core::Compilation& compilation) {
    return state_->names.Find(compilation.model, name, function);
  });
  return found ? value(found.index()) : std::nullopt;
}

std::optional<Value> TypedModel::FindSourceOfDim(std::string_view name) const {
  const core::ValueId found = core::Ask(state(), [&](const core::Compilation& compilation) {
    return core::SourceOfDim(compilation, name);
  });
  return found ? value(found.index()) : std::nullopt;
}

std::vector<GraphNode> TypedModel::nodes() const {
  return core::Ask(state(), [&](const core::Compilation& compilation) {
    return core::MainNodes(compilation.model, state_->Layout(compilation));
  });
}

std::vector<Buffer> TypedModel::buffers() const {
  return core::Ask(state(), [&](const core::Compilation& compilation) {
    const auto& buffers = state_->Layout(compilation).buffers;
    return std::vector(buffers.begin(), buffers.end());
  });
}

std::uint64_t TypedModel::weight_bytes() const {
  return core::Ask(state(), [](const core::Compilation& compilation) {
    return core::WeightBytes(compilation.model);
  });
}

std::optional<std::string> TypedModel::weight_data(std::size_t value) const {
  if (value >= value_count()) return std::nullopt;
  return core::Ask(state(), [&](const core::Compilation& compilation) {
    const core::StoredElements stored =
        core::StorageOf(compilation.model, state_->Layout(compilation), core::ValueId(value));
    if (stored.tensor != nullptr) return core::CopyOfRawData(compilation.model, *stored.tensor);
    return stored.list != nullptr ? core::CopyOfRawData(*stored.list) : std::nullopt;
  });
}

std::optional<Cost> TypedModel::cost() const {
  return core::Ask(state(), [&](const core::Compilation& compilation) -> std::optional<Cost> {
    if (!ok() || !compilation.model.main) return std::nullopt;
    return core::CostOf(compilation, state_->Layout(compilation), nullptr);
  });
}

}  // namespace bbc
