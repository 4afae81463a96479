#include <mutex>
#include <utility>

#include "bbc/typed_model.h"
#include "check/calls/input_sizes.h"
#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "query/buffers.h"

namespace bbc {
namespace core {

struct SizedState {
  DiagnosticLog log;
  std::shared_ptr<ModelState> model;
  std::optional<InputSizes> sizes;  // Present if they were accepted.
};

namespace {

std::shared_ptr<const SizedState> GiveSizes(
    const std::shared_ptr<ModelState>& model,
    absl::FunctionRef<InputSizes(const Compilation&, Findings&)> read_sizes) {
  auto sized = model ? TryMakeShared<SizedState>() : nullptr;
  if (!sized) return nullptr;
  sized->model = model;
  const std::scoped_lock lock(model->mutex);
  sized->log.Run([&](Findings& findings) {
    if (!model->compilation || !model->log.ok()) {
      sized->log.entries() = model->log.all();
      return;
    }
    InputSizes sizes = read_sizes(*model->compilation, findings);
    if (!findings.has_errors()) sized->sizes.emplace(std::move(sizes));
  });
  return sized;
}

// As Ask, for a question about the sizes too.
template <typename Question>
auto AskAtSizes(const SizedState* state, const Question& question) {
  const InputSizes* sizes = state != nullptr && state->sizes ? &*state->sizes : nullptr;
  return Ask(sizes != nullptr ? state->model.get() : nullptr,
             [&](const Compilation& compilation) { return question(compilation, *sizes); });
}

}  // namespace
}  // namespace core

SizedModel TypedModel::AtSizes(const std::map<std::string, std::int64_t>& sizes) const {
  return SizedModel(core::GiveSizes(state_, [&](const auto& compilation, auto& findings) {
    return core::InputSizes::FromDims(compilation, sizes, findings);
  }));
}

SizedModel TypedModel::AtShapes(
    const std::map<std::string, std::vector<std::int64_t>>& shapes) const {
  return SizedModel(core::GiveSizes(state_, [&](const auto& compilation, auto& findings) {
    return core::InputSizes::FromShapes(compilation, shapes, findings);
  }));
}

SizedModel::SizedModel(std::shared_ptr<const core::SizedState> state) : state_(std::move(state)) {}

bool SizedModel::ok() const { return state_ && state_->log.ok(); }

const std::vector<Diagnostic>& SizedModel::diagnostics() const {
  return state_ ? state_->log.all() : core::OutOfMemoryDiagnostics();
}

std::optional<std::vector<std::int64_t>> SizedModel::shape(std::size_t value) const {
  return core::AskAtSizes(state_.get(), [&](const auto& compilation, const auto& sizes) {
    const auto& values = compilation.solution.values;
    return value < values.size() ? sizes.ShapeOf(values[core::ValueId(value)]) : std::nullopt;
  });
}

std::optional<std::vector<std::int64_t>> SizedModel::shape(std::string_view name) const {
  return core::AskAtSizes(state_.get(), [&](const auto& compilation, const auto& sizes) {
    const core::ValueId value = state_->model->names.Find(compilation.model, name, "");
    return value ? sizes.ShapeOf(compilation.solution.values[value]) : std::nullopt;
  });
}

std::optional<PeakMemory> SizedModel::peak_memory() const {
  return core::AskAtSizes(state_.get(), [](const auto& compilation, const auto& sizes) {
    return !compilation.model.main ? std::nullopt
                                   : std::optional(core::PeakMemoryAt(compilation, sizes));
  });
}

}  // namespace bbc
