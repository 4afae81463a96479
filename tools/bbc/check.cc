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
#include "model_input.h"
#include "output_files.h"
#include "reporter.h"
#include "settings.h"
#include "watcher.h"

namespace bbc::cli {
namespace {

Outcome WithSignatureIfShown(const Arguments& arguments, const Result& result, Outcome outcome) {
  if (FormatFor(arguments) == Format::kJson && result.value_count() > 0) {
    outcome.signature = result.signature();
  }
  return outcome;
}

Outcome JudgedOutcome(const Arguments& arguments, const Result& result, const std::string& model) {
  return WithSignatureIfShown(arguments, result, OutcomeOf(result, model, arguments.deny_warnings));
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
    reporter_.AddGeneral(batch.diagnostics(),
                         StatusOf(batch.diagnostics(), arguments_.deny_warnings));
    std::vector<std::shared_ptr<Watcher>> watchers(batch.models().size());
    const auto watch = [&](std::size_t index) {
      return Observers{watchers[index] = std::make_shared<Watcher>(arguments_, filter_)};
    };
    for (std::size_t i = 0; const std::optional<Result> result = batch.Next(watch); ++i) {
      const Result& checked = kept.emplace(*result);
      Outcome outcome =
          batch.OutcomeOf(i, checked, arguments_.deny_warnings, baseline_ ? &*baseline_ : nullptr);
      reporter_.Add(WithSignatureIfShown(arguments_, checked, std::move(outcome)), *watchers[i]);
      watchers[i].reset();
    }
    const auto later =
        std::span(batch.diagnostics()).subspan(std::min(shown, batch.diagnostics().size()));
    reporter_.AddGeneral(later, StatusOf(batch.diagnostics()));
  }

  const Arguments& arguments_;
  const RemarkFilter filter_{arguments_.remarks};
  const Settings settings_ = SettingsFor(arguments_);
  Reporter reporter_{arguments_};
  std::optional<Baseline> baseline_;
};

}  // namespace

Status CheckModels(const Arguments& arguments, KeptResult& kept) {
  if ((arguments.baseline || arguments.write_baseline) &&
      std::ranges::count(arguments.paths, kStandardInput) > 0) {
    throw UsageError("a baseline knows models by their paths, and standard input has none",
                     "name the model by its path");
  }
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
  const bool written = StatusOf(result.diagnostics(), arguments.deny_warnings) == Status::kOk &&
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
