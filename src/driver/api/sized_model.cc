#include <mutex>
#include <utility>

#include "bbc/typed_model.h"
#include "check/calls/input_sizes.h"
#include "driver/api/model_state.h"
#include "driver/api/planning.h"
#include "driver/pipeline/guard.h"
#include "query/cost/cost.h"
#include "query/memory/bytes.h"
#include "query/memory/schedule.h"

namespace bbc {
namespace core {

struct SizedState {
  DiagnosticLog log;
  std::shared_ptr<ModelState> model;
  std::optional<InputSizes> sizes;  // Present if they were accepted.
  LivePeak peak;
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
    if (findings.has_errors()) return;
    sized->peak = PeakAt(*model->compilation, model->Layout(*model->compilation), sizes, findings);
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

std::optional<SizedValue> SizedModel::value(std::size_t index) const {
  return core::AskAtSizes(
      state_.get(), [&](const auto& compilation, const auto& sizes) -> std::optional<SizedValue> {
        if (index >= compilation.solution.values.size()) return std::nullopt;
        return core::ValueAt(compilation, state_->model->Layout(compilation), sizes,
                             core::ValueId(index));
      });
}

std::optional<SizedValue> SizedModel::FindValue(std::string_view name) const {
  const core::ValueId found =
      core::AskAtSizes(state_.get(), [&](const auto& compilation, const auto&) {
        return state_->model->names.Find(compilation.model, name, "");
      });
  return found ? value(found.index()) : std::nullopt;
}

std::optional<PeakMemory> SizedModel::peak_memory() const {
  return core::AskAtSizes(
      state_.get(), [&](const auto& compilation, const auto&) -> std::optional<PeakMemory> {
        if (!compilation.model.main) return std::nullopt;
        return PeakMemory{.bytes = static_cast<std::uint64_t>(state_->peak.bytes),
                          .place = core::PlaceOfStep(compilation.model, state_->peak.step),
                          .unsized_buffers = state_->peak.unsized_buffers};
      });
}

std::optional<Cost> SizedModel::cost() const {
  return core::AskAtSizes(
      state_.get(), [&](const auto& compilation, const auto& sizes) -> std::optional<Cost> {
        if (!compilation.model.main) return std::nullopt;
        return core::CostOf(compilation, state_->model->Layout(compilation), &sizes);
      });
}

ArenaPlan SizedModel::PlanArena(std::uint64_t alignment) const {
  if (!state_) return core::MakePlan(nullptr, nullptr, nullptr, alignment);
  return core::MakePlan(state_->model.get(), &state_->log,
                        state_->sizes ? &*state_->sizes : nullptr, alignment);
}

}  // namespace bbc
