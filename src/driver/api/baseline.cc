#include "bbc/baseline.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "artifact/files/staged_file.h"
#include "diag/checks/bindings.h"
#include "diag/checks/interface.h"
#include "diag/checks/load.h"
#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "fmt/format.h"
#include "project/known_findings.h"
#include "project/project.h"

namespace bbc {
namespace core {

struct BaselineState {
  DiagnosticLog log;
  std::filesystem::path file;
  bool renewing = false;
  KnownFindings known;  // Unless renewing, what has been met is counted off.
  std::set<std::string> seen;

  std::filesystem::path Folder() const { return AbsolutePath(file).parent_path(); }
  bool IsGone(const std::string& model) const {
    std::error_code unreadable;
    return !std::filesystem::exists(Folder() / model, unreadable) && !unreadable;
  }
};

namespace {

// A misspelt binding checks nothing, so it must not become a habit.
bool CanBeKnown(const Diagnostic& diagnostic, const std::string& model) {
  constexpr std::array kMistakes = {checks::kUnknownDim.name, checks::kUnknownInput.name};
  return diagnostic.place.file == model && std::ranges::count(kMistakes, diagnostic.name) == 0 &&
         StatusOf({&diagnostic, 1}) != Status::kCouldNotRun;
}

std::shared_ptr<BaselineState> OpenBaseline(const std::filesystem::path& file, bool renewing) {
  auto state = TryMakeShared<BaselineState>();
  if (!state) return nullptr;
  state->log.Run([&](Findings& findings) {
    state->file = file;
    state->renewing = renewing;
    std::error_code missing;
    const bool is_new =
        !std::filesystem::exists(file, missing) || std::filesystem::file_size(file, missing) == 0;
    if (!renewing || !is_new) state->known = ReadKnownFindings(file, findings);
  });
  return state;
}

void TakeOutKnown(const ModelState& checked, Outcome& outcome, BaselineState& state) {
  // Diagnostics point at the source of a simplified model.
  const Model* model =
      (checked.earlier_models.empty() ? checked.model : checked.earlier_models.front()).get();
  // Nothing was learned of the model, so its entries stay as they are.
  const bool is_unread = std::ranges::none_of(
      outcome.diagnostics, [&](const Diagnostic& each) { return CanBeKnown(each, outcome.model); });
  if (model == nullptr && is_unread) return;
  const std::string name = AbsolutePath(outcome.model).lexically_relative(state.Folder());
  state.seen.insert(name);
  FindingCounts& known = state.known[name];
  if (state.renewing) known.clear();
  const std::vector<FindingKey> keys =
      KeysOf(outcome.diagnostics, model, checked.setup ? checked.setup->spec : Spec());
  std::vector<Diagnostic> left;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    Diagnostic& diagnostic = outcome.diagnostics[i];
    const auto count = static_cast<std::uint64_t>(diagnostic.count);
    std::uint64_t matched = 0;
    if (CanBeKnown(diagnostic, outcome.model)) {
      std::uint64_t& allowed = known[keys[i]];
      matched = state.renewing ? count : std::min(allowed, count);
      allowed = state.renewing ? allowed + count : allowed - matched;
    }
    if (matched == count) {
      ++(diagnostic.level == Level::kError ? outcome.known_errors : outcome.known_warnings);
      continue;
    }
    if (matched > 0)
      diagnostic.notes.push_back(
          fmt::format("the baseline has only {} of these {}", matched, count));
    left.push_back(std::move(diagnostic));
  }
  outcome.diagnostics = std::move(left);
  outcome.status = StatusOf(outcome.diagnostics);
}

void ReportGone(const BaselineState& state, Findings& findings) {
  for (const auto& [model, counts] : state.known) {
    if (!state.seen.contains(model) && !state.IsGone(model)) continue;
    for (const auto& [key, count] : counts) {
      if (count == 0) continue;
      findings.Report(
          checks::kFindingGone,
          {.message = fmt::format("`{}` no longer has this {}: {}", model, key.name, key.message),
           .place = {.file = state.file},
           .help = "write the baseline again with --write-baseline"});
    }
  }
}

void WriteBaseline(BaselineState& state, Findings& findings) {
  std::erase_if(state.known, [&](const auto& entry) { return state.IsGone(entry.first); });
  try {
    StagedFile staged(state.file, DEFFILEMODE);
    staged.Write(WriteKnownFindings(state.known));
    staged.Finish();
    staged.Commit();
  } catch (const std::system_error& error) {
    findings.Report(checks::kCannotWrite,
                    {.message = fmt::format("cannot write `{}`: {}", state.file.string(),
                                            error.code().message()),
                     .place = {.file = state.file},
                     .help = "check that its folder exists, and that you may write there"});
  }
}

}  // namespace
}  // namespace core

Baseline Baseline::Read(const std::filesystem::path& file) {
  Baseline baseline;
  baseline.state_ = core::OpenBaseline(file, /*renewing=*/false);
  return baseline;
}

Baseline Baseline::Renew(const std::filesystem::path& file) {
  Baseline baseline;
  baseline.state_ = core::OpenBaseline(file, /*renewing=*/true);
  return baseline;
}

const std::vector<Diagnostic>& Baseline::diagnostics() const {
  return state_ ? state_->log.all() : core::OutOfMemoryDiagnostics();
}

void Baseline::Apply(const Result& result, Outcome& outcome) {
  const core::ModelState* model = core::ModelState::Of(result);
  if (!state_ || model == nullptr) return;
  state_->log.Run([&](core::Findings&) { core::TakeOutKnown(*model, outcome, *state_); });
}

std::vector<Diagnostic> Baseline::Gone() const {
  core::DiagnosticLog gone;
  if (!state_ || state_->renewing) return {};
  gone.Run([&](core::Findings& findings) { core::ReportGone(*state_, findings); });
  return std::move(gone.entries());
}

bool Baseline::Write() {
  if (!state_ || !state_->renewing || !state_->log.ok()) return false;
  state_->log.Run([&](core::Findings& findings) { core::WriteBaseline(*state_, findings); });
  return state_->log.ok();
}

}  // namespace bbc
