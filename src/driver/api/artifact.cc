#include "bbc/artifact.h"

#include <map>
#include <string>
#include <utility>

#include "artifact/record.h"
#include "artifact/restore.h"
#include "artifact/stored.h"
#include "diag/checks/driver.h"
#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/levels.h"
#include "driver/pipeline/setup.h"
#include "onnx/load.h"
#include "slots/dialect.h"

namespace bbc {
namespace core {
namespace {

using Levels = std::map<std::string, Level>;

// Gives the levels that the artifact was compiled with.
Levels RestoreArtifact(ModelState& state, Findings& findings) {
  const Model& model = *state.model;
  const std::optional<ArtifactRecord> record = ReadRecord(model, findings);
  if (findings.has_errors()) return {};
  if (!record) {
    findings.Report(checks::kNotAnArtifact, {.message = "bbc has not compiled this model",
                                             .place = {.file = model.file},
                                             .help = "load the file that `bbc compile` writes"});
    return {};
  }

  RestoreDeclarations(*record, *state.model, state.declarations, findings);
  const Spec stored = StoredSpec(*record, model, findings);
  // Only types and promises matter here. The rest may name diagnostics or ops of a later release.
  state.setup = SetupWithoutRules(
      {.dims = stored.dims, .inputs = stored.inputs, .types = stored.types}, findings);
  Compilation compilation = StartCompilation(model, *state.setup);
  compilation.solution = RestoreSolution(model, state.setup->lattice, *record, findings);
  if (!findings.has_errors()) state.compilation.emplace(std::move(compilation));
  return stored.rules;
}

std::shared_ptr<ModelState> LoadArtifact(ModelLoader load) {
  auto state = TryMakeShared<ModelState>();
  if (!state) return nullptr;
  Levels levels;
  state->log.Run([&](Findings& findings) {
    state->model = load(findings);
    if (state->model) levels = RestoreArtifact(*state, findings);
  });
  state->log.Run([&](Findings&) { ApplyLevels(levels, state->log.entries()); });
  return state;
}

}  // namespace
}  // namespace core

Artifact Artifact::Load(const std::filesystem::path& path) {
  return Artifact(core::LoadArtifact([&](core::Findings& findings) {
    return core::LoadModelFile(path, findings, core::NewestRelease(), core::dialect::kDialect);
  }));
}

Artifact Artifact::LoadBytes(std::string bytes, const std::filesystem::path& name) {
  return Artifact(core::LoadArtifact([&](core::Findings& findings) {
    return core::LoadModelBytes(std::move(bytes), name, findings, core::NewestRelease(),
                                core::dialect::kDialect);
  }));
}

}  // namespace bbc
