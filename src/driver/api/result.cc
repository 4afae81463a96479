#include "bbc/result.h"

#include <mutex>
#include <utility>

#include "artifact/files/write_artifact.h"
#include "artifact/plan.h"
#include "diag/checks/load.h"
#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/pass_manager.h"
#include "onnx/emit.h"
#include "query/explain/explain.h"
#include "query/explain/inspect.h"
#include "query/explain/starter_spec.h"
#include "slots/stamp_plan.h"

namespace bbc {
namespace core {
namespace {

// False if there is no artifact to emit, or if something threw.
bool RunEmitPass(ModelState* state, absl::FunctionRef<void(const Emission&, Findings&)> emit) {
  if (state == nullptr || !state->compilation) return false;
  const Compilation& compilation = *state->compilation;
  const std::scoped_lock lock(state->mutex);
  // That one path could not be written says nothing about the next.
  std::erase_if(state->log.entries(),
                [](const Diagnostic& entry) { return entry.name == checks::kCannotWrite.name; });
  return state->log.ok() && state->log.Run([&](Findings& findings) {
    RunPass("emit", state->observers, [&](const Remarks&) {
      const Plan plan = PlanArtifact(compilation, state->record);
      emit({compilation.model, plan}, findings);
    });
  });
}

}  // namespace
}  // namespace core

std::vector<std::string> Result::notes() const {
  return core::Ask(state(), [&](const core::Compilation& compilation) {
    std::vector<std::string> notes = state()->notes;
    std::string note = ok() ? core::PlanStamps(compilation).note : "";
    if (!note.empty()) notes.push_back(std::move(note));
    return notes;
  });
}

std::vector<std::string> Result::stored_bindings() const {
  return core::Ask(state(), [&](const core::Compilation&) { return state()->stored_bindings; });
}

std::optional<Simplification> Result::simplification() const {
  return core::Ask(state(), [&](const core::Compilation&) { return state()->simplification; });
}

Inspection Result::Inspect() const { return core::Ask(state(), &core::InspectCompilation); }

std::vector<ChainLink> Result::Explain(std::size_t value) const {
  if (value >= value_count()) return {};
  return core::Ask(state(), [&](const core::Compilation& compilation) {
    return core::ExplainValue(compilation, core::ValueId(value));
  });
}

std::optional<std::string> Result::StartingSpec() const {
  return core::Ask(state(), [](const core::Compilation& compilation) {
    return std::optional(core::StarterSpec(compilation));
  });
}

std::optional<std::string> Result::ArtifactBytes() {
  std::optional<std::string> bytes;
  const auto emit = [&](const core::Emission& emission, core::Findings& findings) {
    bytes = core::EmitBytes(emission, findings);
  };
  if (!core::RunEmitPass(state(), emit)) bytes.reset();
  return bytes;
}

bool Result::WriteArtifact(const std::filesystem::path& path, const Progress& progress,
                           const WriteOptions& options) {
  const auto report = [&](std::uint64_t done, std::uint64_t total) {
    if (progress) core::CallProgram("the function", "progress", [&] { progress(done, total); });
  };
  bool written = false;
  const auto emit = [&](const core::Emission& emission, core::Findings& findings) {
    written = core::WriteArtifactFiles(emission, path, options, report, findings);
  };
  return core::RunEmitPass(state(), emit) && written;
}

}  // namespace bbc
