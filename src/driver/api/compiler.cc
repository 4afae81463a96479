#include "bbc/compiler.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "artifact/record.h"
#include "artifact/restore.h"
#include "artifact/stored.h"
#include "compilation/axis_bounds.h"
#include "diag/checks/load.h"
#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/levels.h"
#include "driver/pipeline/pass_manager.h"
#include "driver/pipeline/setup.h"
#include "driver/simplify/stage.h"
#include "onnx/load.h"
#include "passes/passes.h"
#include "slots/dialect.h"

namespace bbc {
namespace core {
namespace {

// Lets the bindings that an artifact holds apply where the compiler's own are silent.
void SetUpForArtifact(CompilerOptions options, const ArtifactRecord& record, ModelState& state,
                      Findings& findings) {
  Spec given = WithDimIdentifiers(options.bindings.spec, record.input_dims);
  Spec stored = StoredSpec(record, *state.model, findings);
  state.stored_bindings = TakenFromStored(given, stored);
  if (record.permissive && !options.permissive) state.stored_bindings.emplace_back("permissive");
  options.bindings.spec = WithStoredSpec(std::move(given), std::move(stored));
  options.permissive |= record.permissive;
  state.setup = BuildSetup(options, findings);
}

void RunFixedPasses(const CompilerState& compiler, ModelLoader load, ModelState& state,
                    Findings& findings) {
  RunPass("load", state.observers, [&](const Remarks&) { state.model = load(findings); });
  if (!state.model) return;

  CompilerOptions options = compiler.options;
  const bool moved_bounds = MoveAxisBoundsToDims(*state.model, options.bindings.spec, findings);
  if (std::optional<ArtifactRecord> record = ReadRecord(*state.model, findings)) {
    SetUpForArtifact(std::move(options), *record, state, findings);
    RestoreDeclarations(*record, *state.model, state.declarations, findings);
    state.record = std::move(*record);
  } else if (moved_bounds) {
    state.setup = BuildSetup(options, findings);
  }

  Compilation compilation = StartCompilation(*state.model, *state.setup, state.record);
  compilation.defers_targets = compiler.options.simplify;
  const auto run = [&](std::string_view name, const auto& pass) {
    RunPass(name, state.observers,
            [&](const Remarks& remarks) { pass(compilation, findings, remarks); });
  };
  run("refine-slots", RefineSlots);
  run("propagate", Propagate);
  run("solve", SolveTypes);
  run("validate", Validate);
  state.compilation.emplace(std::move(compilation));
  if (!compiler.options.simplify) return;
  RunPass("simplify", state.observers,
          [&](const Remarks& remarks) { SimplifyModel(state, findings, remarks); });
}

void RunExtraStage(const NamedStage& stage, const Result& result, ModelState& state) {
  RunPass(stage.name, state.observers, [&](const Remarks&) {
    std::vector<Diagnostic> found;
    CallProgram("the stage", stage.name, [&] { found = stage.run(result); });
    for (Diagnostic& diagnostic : found) {
      if (diagnostic.name.empty()) diagnostic.name = stage.name;
      if (diagnostic.place.file.empty()) diagnostic.place.file = state.model->file;
      if (diagnostic.level != Level::kOff) state.log.entries().push_back(std::move(diagnostic));
    }
  });
}

void RunPipeline(const CompilerState& compiler, ModelLoader load, const Observers& observers,
                 const Result& result, ModelState& state) {
  state.log.Run([&](Findings& findings) {
    if (!compiler.log.ok()) {
      state.log.entries() = compiler.log.all();
      return;
    }
    state.setup = compiler.setup;
    state.observers = compiler.options.observers;
    std::ranges::copy(observers, std::back_inserter(state.observers));
    RunFixedPasses(compiler, load, state, findings);
  });
  if (state.model) state.log.Run([&](Findings& found) { ReportIfChanged(*state.model, found); });
  if (!state.setup) return;
  state.log.Run([&](Findings&) {
    std::vector<Diagnostic>& entries = state.log.entries();
    ApplyLevels(state.setup->spec.rules, entries);
    entries.insert(entries.begin(), compiler.log.all().begin(), compiler.log.all().end());
    if (!state.log.ok()) return;
    for (const NamedStage& stage : compiler.options.stages) RunExtraStage(stage, result, state);
  });
}

Release TargetRelease(const CompilerState& compiler) {
  const std::optional<Target>& target = compiler.options.bindings.spec.target;
  return ParseRuntime(target ? target->runtime : "").value_or(NewestRelease());
}

std::unique_ptr<Model> LoadSerialised(std::size_t size, absl::FunctionRef<std::string()> serialise,
                                      const std::filesystem::path& name, Release release,
                                      Findings& findings) {
  // Checked here, because protobuf would print the error.
  if (std::cmp_less_equal(size, std::numeric_limits<int>::max())) {
    return LoadModelBytes(serialise(), name, findings, release, dialect::kDialect);
  }
  findings.Report(checks::kLimitExceeded,
                  {.message = "the model is larger than protobuf's 2 GiB",
                   .place = {.file = name.string()},
                   .help = "save it with external data, and compile the file"});
  return nullptr;
}

}  // namespace
}  // namespace core

Compiler::Compiler(const Bindings& bindings)
    : Compiler(CompilerBuilder().SetBindings(bindings).Build()) {}

Compiler::Compiler(std::shared_ptr<const core::CompilerState> state) : state_(std::move(state)) {}

bool Compiler::ok() const { return state_ && state_->log.ok(); }

const std::vector<Diagnostic>& Compiler::diagnostics() const {
  return state_ ? state_->log.all() : core::OutOfMemoryDiagnostics();
}

template <typename Load>
Result Compiler::Run(const Load& load, const Observers& observers) const {
  const auto state = state_ ? core::TryMakeShared<core::ModelState>() : nullptr;
  Result result(state);
  if (state) core::RunPipeline(*state_, load, observers, result, *state);
  return result;
}

Result Compiler::Compile(const std::filesystem::path& path, const Observers& observers) const {
  return Run(
      [&](core::Findings& findings) {
        const auto load = state_->options.copy_files ? core::LoadModelCopy : core::LoadModelFile;
        return load(path, findings, core::TargetRelease(*state_), core::dialect::kDialect);
      },
      observers);
}

Result Compiler::CompileSerialised(std::size_t size, const std::function<std::string()>& serialise,
                                   const std::filesystem::path& name,
                                   const Observers& observers) const {
  return Run(
      [&](core::Findings& findings) {
        return core::LoadSerialised(size, serialise, name, core::TargetRelease(*state_), findings);
      },
      observers);
}

Result Compiler::CompileBytes(std::string bytes, const std::filesystem::path& name,
                              const Observers& observers) const {
  return Run(
      [&](core::Findings& findings) {
        return core::LoadModelBytes(std::move(bytes), name, findings, core::TargetRelease(*state_),
                                    core::dialect::kDialect);
      },
      observers);
}

Result Compiler::CompileView(std::string_view bytes, const std::filesystem::path& name,
                             const Observers& observers) const {
  return Run(
      [&](core::Findings& findings) {
        return core::LoadModelView(bytes, name, findings, core::TargetRelease(*state_),
                                   core::dialect::kDialect);
      },
      observers);
}

}  // namespace bbc
