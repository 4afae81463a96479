#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bbc/baseline.h"
#include "bbc/batch.h"
#include "bbc/outcome.h"
#include "commands.h"
#include "console.h"
#include "fmt/format.h"
#include "model_input.h"
#include "output_files.h"
#include "reporter.h"
#include "settings.h"
#include "watcher.h"

namespace bbc::cli {
namespace {

Status Judge(const Arguments& arguments, std::span<const Diagnostic> diagnostics) {
  const bool denied = arguments.deny_warnings && !diagnostics.empty();
  return std::max(StatusOf(diagnostics), denied ? Status::kErrors : Status::kOk);
}

Outcome JudgedOutcome(const Arguments& arguments, const Result& result, const std::string& model) {
  Outcome outcome = OutcomeOf(result, model);
  outcome.status = std::max(outcome.status, Judge(arguments, outcome.diagnostics));
  if (FormatFor(arguments) == Format::kJson && result.value_count() > 0) {
    outcome.signature = result.signature();
  }
  return outcome;
}

class CheckRun {
 public:
  explicit CheckRun(const Arguments& arguments) : arguments_(arguments) {
    if (arguments.baseline) baseline_ = Baseline::Read(*arguments.baseline);
    if (arguments.write_baseline) baseline_ = Baseline::Renew(*arguments.write_baseline);
  }

  Status Run(KeptResult& kept) && {
    if (baseline_ && !baseline_->diagnostics().empty()) {
      reporter_.AddGeneral(baseline_->diagnostics(), Status::kCouldNotRun);
      return reporter_.Finish();
    }
    std::vector<std::filesystem::path> paths(arguments_.paths.begin(), arguments_.paths.end());
    if (std::erase(paths, kStandardInput) > 0) CheckStandardInput(kept);
    CheckFiles(paths, kept);
    if (arguments_.baseline) reporter_.AddGeneral(baseline_->Gone(), Status::kOk);
    if (arguments_.write_baseline && !baseline_->Write()) {
      reporter_.AddGeneral(baseline_->diagnostics(), Status::kCouldNotRun);
    }
    return reporter_.Finish();
  }

 private:
  void CheckStandardInput(KeptResult& kept) {
    const auto watcher = std::make_shared<Watcher>(arguments_, filter_);
    const Result& result = kept.emplace(CompileNamed(kStandardInput, settings_, {watcher}));
    reporter_.Add(JudgedOutcome(arguments_, result, ShownName(kStandardInput)), *watcher);
  }

  void CheckFiles(std::span<const std::filesystem::path> paths, KeptResult& kept) {
    Batch batch = Batch::Find(paths, settings_);
    const std::size_t shown = batch.diagnostics().size();
    reporter_.AddGeneral(batch.diagnostics(), Judge(arguments_, batch.diagnostics()));
    std::vector<std::shared_ptr<Watcher>> watchers(batch.models().size());
    const auto watch = [&](std::size_t index) {
      return Observers{watchers[index] = std::make_shared<Watcher>(arguments_, filter_)};
    };
    for (std::size_t i = 0; std::optional<Result> result = batch.Next(watch); ++i) {
      reporter_.Add(OutcomeInBatch(batch, i, kept.emplace(*std::move(result))), *watchers[i]);
      watchers[i].reset();
    }
    const auto later =
        std::span(batch.diagnostics()).subspan(std::min(shown, batch.diagnostics().size()));
    reporter_.AddGeneral(later, StatusOf(batch.diagnostics()));
  }

  // The findings of a spec show once, and the others at its lines say which model they mean.
  Outcome OutcomeInBatch(const Batch& batch, std::size_t index, const Result& result) {
    Outcome outcome = JudgedOutcome(arguments_, result, batch.models()[index]);
    std::vector<Diagnostic>& diagnostics = outcome.diagnostics;
    const auto shared =
        std::span(diagnostics).first(std::min(batch.SharedDiagnostics(index), diagnostics.size()));
    const Status of_spec = StatusOf(shared);
    diagnostics.erase(diagnostics.begin(), diagnostics.begin() + std::ssize(shared));
    if (baseline_) baseline_->Apply(result, outcome);
    outcome.status = std::max(of_spec, Judge(arguments_, diagnostics));
    for (Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.place.file == outcome.model || batch.models().size() == 1) continue;
      diagnostic.notes.push_back(fmt::format("found while checking {}", outcome.model));
    }
    return outcome;
  }

  const Arguments& arguments_;
  const RemarkFilter filter_{arguments_.remarks};
  const Settings settings_ = SettingsFor(arguments_);
  Reporter reporter_{arguments_};
  std::optional<Baseline> baseline_;
};

}  // namespace

Status CheckModels(const Arguments& arguments, KeptResult& kept) {
  return CheckRun(arguments).Run(kept);
}

Status CompileModel(const Arguments& arguments, KeptResult& kept) {
  const RemarkFilter filter(arguments.remarks);
  const Settings settings = SettingsFor(arguments);
  const std::string& model = arguments.paths.front();
  const std::filesystem::path artifact = ArtifactPath(arguments);
  Reporter reporter(arguments);
  const auto watcher = std::make_shared<Watcher>(arguments, filter);
  Result& result = kept.emplace(CompileNamed(model, settings, {watcher}));
  const bool written = Judge(arguments, result.diagnostics()) == Status::kOk &&
                       result.WriteArtifact(artifact, ProgressBar(), WriteOptionsFor(arguments));
  Outcome outcome = JudgedOutcome(arguments, result, ShownName(model));
  if (written) {
    outcome.artifact = artifact;
    outcome.notes = result.notes();
  }
  reporter.Add(std::move(outcome), *watcher);
  return reporter.Finish();
}

}  // namespace bbc::cli
