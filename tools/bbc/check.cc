#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "bbc/compiler.h"
#include "commands.h"
#include "console.h"
#include "fmt/format.h"
#include "model_files.h"
#include "output_files.h"
#include "reporter.h"
#include "settings.h"
#include "watcher.h"

namespace bbc::cli {
namespace {

constexpr std::size_t kMaxSummarisedConditions = 8;

std::string Culprit(const Place& place) {
  if (place.op.empty()) return "";
  const std::string op = place.op.substr(place.op.rfind('.') + 1);  // Without its domain.
  return place.node.empty() ? fmt::format("  (the {} that makes `{}`)", op, place.value)
                            : fmt::format("  ({} `{}`)", op, place.node);
}

void AddConditionFacts(std::string_view label, std::span<const Condition> conditions,
                       std::vector<std::string>& facts) {
  const std::size_t shown = std::min(conditions.size(), kMaxSummarisedConditions);
  for (const Condition& condition : conditions.first(shown)) {
    facts.push_back(fmt::format("{}: {}{}", label, condition.text, Culprit(condition.place)));
  }
  if (shown == conditions.size()) return;
  facts.push_back(
      fmt::format("{}: {} more, which `bbc inspect` lists", label, conditions.size() - shown));
}

// They are shown after an error too, which they may well explain.
void AddStoredBindings(std::span<const std::string> bindings, std::vector<std::string>& facts) {
  const std::size_t shown = std::min(bindings.size(), kMaxSummarisedConditions);
  for (const std::string& binding : bindings.first(shown))
    facts.push_back("stored binding: " + binding);
  if (shown == bindings.size()) return;
  facts.push_back(
      fmt::format("stored binding: {} more, which `bbc inspect` lists", bindings.size() - shown));
}

// Takes one model after another through the compiler. Usable from many threads.
class Checker {
 public:
  explicit Checker(const Arguments& arguments)
      : arguments_(arguments), filter_(arguments.remarks), compiler_(CompilerFor(arguments)) {
    if (arguments.command == Command::kCompile) artifact_ = ArtifactPath(arguments);
  }

  const Compiler& compiler() const { return compiler_; }

  Status Judge(std::span<const Diagnostic> diagnostics) const {
    const bool denied = arguments_.deny_warnings && !diagnostics.empty();
    return std::max(StatusOf(diagnostics), denied ? Status::kErrors : Status::kOk);
  }

  Outcome Check(const std::filesystem::path& model, KeptResult& kept) const {
    const auto watcher = std::make_shared<Watcher>(arguments_, filter_);
    Result& result = kept.emplace(compiler_.Compile(model, {watcher}));
    Outcome outcome{.model = model, .watcher = watcher};
    if (artifact_ && Judge(result.diagnostics()) == Status::kOk &&
        result.WriteArtifact(*artifact_, ProgressBar(), WriteOptionsFor(arguments_))) {
      outcome.artifact = *artifact_;
    }
    outcome.status = Judge(result.diagnostics());
    outcome.diagnostics = result.diagnostics();
    for (Diagnostic& diagnostic : outcome.diagnostics) {
      if (diagnostic.place.file.empty()) diagnostic.place.file = model;
    }
    AddStoredBindings(result.stored_bindings(), outcome.facts);
    if (outcome.status == Status::kOk) AddFacts(result, outcome.facts);
    return outcome;
  }

 private:
  void AddFacts(const Result& result, std::vector<std::string>& facts) const {
    AddConditionFacts("requires", result.requirements(), facts);
    AddConditionFacts("assumes", result.assumptions(), facts);
    if (!artifact_) return;
    for (const std::string& note : result.notes()) facts.push_back("note: " + note);
  }

  const Arguments& arguments_;
  RemarkFilter filter_;
  Compiler compiler_;
  std::optional<std::filesystem::path> artifact_;
};

// Among many models, the spec's own findings show once, and the others say which model they mean.
void SetApartFromSpec(std::span<const Diagnostic> of_spec, Outcome& outcome) {
  std::erase_if(outcome.diagnostics, [&](const Diagnostic& diagnostic) {
    return std::ranges::count(of_spec, diagnostic.message, &Diagnostic::message) > 0;
  });
  for (Diagnostic& diagnostic : outcome.diagnostics) {
    if (diagnostic.place.file == outcome.model) continue;
    diagnostic.notes.push_back(fmt::format("found while checking {}", outcome.model));
  }
}

// Reports in the order of `models`, each as soon as those before it are done.
void CheckInParallel(const Checker& checker, std::span<const std::filesystem::path> models,
                     Reporter& reporter) {
  std::vector<std::packaged_task<Outcome()>> tasks;
  std::vector<std::future<Outcome>> outcomes;
  for (const std::filesystem::path& model : models) {
    tasks.emplace_back([&checker, &model] {
      KeptResult freed_at_once;
      Outcome outcome = checker.Check(model, freed_at_once);
      SetApartFromSpec(checker.compiler().diagnostics(), outcome);
      return outcome;
    });
    outcomes.push_back(tasks.back().get_future());
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    for (std::size_t i = next++; i < tasks.size() && !stop.stop_requested(); i = next++) tasks[i]();
  };
  std::vector<std::jthread> workers(
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, models.size()));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  for (std::future<Outcome>& outcome : outcomes) reporter.Add(outcome.get());
}

}  // namespace

Status CheckModels(const Arguments& arguments, KeptResult& kept) {
  const Checker checker(arguments);
  const ModelFiles files = arguments.command == Command::kCheck
                               ? FindModels(arguments.paths)
                               : ModelFiles{.paths = {arguments.paths.front()}};
  Reporter reporter(arguments);
  reporter.AddGeneral(files.faults, StatusOf(files.faults));
  if (files.paths.size() == 1) {
    reporter.Add(checker.Check(files.paths.front(), kept));
  } else if (!files.paths.empty()) {
    const Compiler& compiler = checker.compiler();
    reporter.AddGeneral(compiler.diagnostics(), checker.Judge(compiler.diagnostics()));
    if (compiler.ok()) CheckInParallel(checker, files.paths, reporter);
  }
  return reporter.Finish();
}

}  // namespace bbc::cli
