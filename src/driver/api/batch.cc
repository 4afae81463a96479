#include "bbc/batch.h"

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "driver/pipeline/guard.h"
#include "driver/pipeline/levels.h"
#include "driver/pipeline/options.h"
#include "project/model_files.h"
#include "project/project.h"

namespace bbc {
namespace core {

struct BatchState {
  DiagnosticLog log;
  std::vector<std::filesystem::path> models;
  std::vector<Compiler> compilers;  // As `models`.
  std::size_t started = 0;
  std::deque<std::future<Result>> under_way;
};

namespace {

using Entries = std::pair<const Project*, Project::Matches>;

Entries EntriesFor(const std::filesystem::path& model, const Settings& settings,
                   ProjectFinder& projects) {
  Project* project = settings.spec || model.empty() ? nullptr : projects.Around(model);
  return {project, project != nullptr ? project->Match(model) : Project::Matches()};
}

// What goes wrong here shows among the compiler's diagnostics.
Compiler BuildCompiler(absl::FunctionRef<Entries()> find_entries, const Settings& settings) {
  Bindings bindings;
  DiagnosticLog log;
  const bool finished = log.Run([&](Findings&) {
    if (const auto [project, matches] = find_entries(); project != nullptr) {
      BindingsState state{.findings = project->findings()};
      state.spec = project->SpecFor(matches, state.findings);
      bindings = std::move(state).Wrap();
    } else if (settings.spec) {
      bindings = *settings.spec;
    }
    if (settings.adjust) CallProgram("the function", "adjust", [&] { settings.adjust(bindings); });
  });
  return CompilerBuilder(settings.builder)
      .SetBindings(finished ? bindings : BindingsState::Failed(log.all()))
      .Build();
}

// Models that share a spec, or part of one, share its faults.
void DropRepeats(std::vector<Diagnostic>& diagnostics) {
  std::set<std::tuple<std::string, int, int, std::string>> seen;
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    return !seen.emplace(each.place.file, each.place.line, each.place.column, each.message).second;
  });
}

void FillBatch(std::span<const std::filesystem::path> paths, const Settings& settings,
               BatchState& batch) {
  Findings findings;
  ProjectFinder projects;
  std::vector<std::filesystem::path> models =
      FindModels(paths, settings.force_exclude, projects, findings);
  std::map<Entries, Compiler> compilers;
  std::vector<Diagnostic> of_specs;
  for (const std::filesystem::path& model : models) {
    const Entries entries = EntriesFor(model, settings, projects);
    auto known = compilers.find(entries);
    if (known == compilers.end()) {
      known = compilers.emplace(entries, BuildCompiler([&] { return Entries(entries); }, settings))
                  .first;
      std::ranges::copy(known->second.diagnostics(), std::back_inserter(of_specs));
    }
    batch.compilers.push_back(known->second);
  }
  for (const auto& project : projects.found()) {
    findings.Append(project->findings());
    project->ReportUnusedGlobs(findings);
  }
  std::vector<Diagnostic>& all = batch.log.entries() = std::move(findings).Take();
  Bindings flags = settings.spec.value_or(Bindings());
  if (settings.adjust) CallProgram("the function", "adjust", [&] { settings.adjust(flags); });
  ApplyLevels(BindingsState::CopyOf(flags).spec.rules, all);
  std::ranges::move(of_specs, std::back_inserter(all));
  DropRepeats(all);
  batch.models = std::move(models);
}

void StartMore(const std::function<Observers(std::size_t)>& observers_of, BatchState& batch) {
  // Twice the cores keeps them busy past a slow model, and bounds the results that wait.
  const std::size_t window = 2 * std::size_t{std::max(std::thread::hardware_concurrency(), 1U)};
  const auto policy =
      batch.models.size() > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  for (; batch.started < batch.models.size() && batch.under_way.size() < window; ++batch.started) {
    Observers observers;
    if (observers_of)
      CallProgram("the function", "observers_of", [&] { observers = observers_of(batch.started); });
    batch.under_way.push_back(std::async(policy, [&batch, index = batch.started, observers] {
      return batch.compilers[index].Compile(batch.models[index], observers);
    }));
  }
}

}  // namespace
}  // namespace core

Compiler CompilerFor(const std::filesystem::path& model, const Settings& settings) {
  core::ProjectFinder projects;
  return core::BuildCompiler([&] { return core::EntriesFor(model, settings, projects); }, settings);
}

Batch Batch::Find(std::span<const std::filesystem::path> paths, const Settings& settings) {
  Batch batch;
  batch.state_ = core::TryMakeShared<core::BatchState>();
  if (!batch.state_) return batch;
  batch.state_->log.Run([&](core::Findings&) { core::FillBatch(paths, settings, *batch.state_); });
  return batch;
}

const std::vector<Diagnostic>& Batch::diagnostics() const {
  return state_ ? state_->log.all() : core::OutOfMemoryDiagnostics();
}

std::span<const std::filesystem::path> Batch::models() const {
  return state_ ? state_->models : std::span<const std::filesystem::path>();
}

std::optional<Result> Batch::Next(const std::function<Observers(std::size_t)>& observers_of) {
  std::optional<Result> result;
  if (!state_) return result;
  state_->log.Run([&](core::Findings&) {
    core::StartMore(observers_of, *state_);
    if (state_->under_way.empty()) return;
    result = state_->under_way.front().get();
    state_->under_way.pop_front();
  });
  return result;
}

Outcome Batch::OutcomeOf(std::size_t model, const Result& result, bool deny_warnings,
                         Baseline* baseline) const {
  Outcome outcome{.status = Status::kCouldNotRun};
  if (model >= models().size()) return outcome;
  state_->log.Run([&](core::Findings&) {
    outcome = bbc::OutcomeOf(result, models()[model].native());
    std::vector<Diagnostic>& found = outcome.diagnostics;
    const auto shared = std::span(found).first(
        std::min(state_->compilers[model].diagnostics().size(), found.size()));
    const Status of_spec = StatusOf(shared);
    found.erase(found.begin(), found.begin() + std::ssize(shared));
    if (baseline != nullptr) baseline->Apply(result, outcome);
    outcome.status = std::max(of_spec, StatusOf(found, deny_warnings));
    // A line of a spec that several models share does not say which one is meant.
    for (Diagnostic& diagnostic : found) {
      if (diagnostic.place.file == outcome.model || models().size() == 1) continue;
      diagnostic.notes.push_back("found while checking " + outcome.model);
    }
  });
  return outcome;
}

}  // namespace bbc
