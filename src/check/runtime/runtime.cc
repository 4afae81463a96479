#include "check/runtime/runtime.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/text.h"
#include "check/runtime/refusal.h"
#include "check/runtime/versions.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/targets.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

using Imports = std::span<const OpsetImport>;

// Those of functions count too, whether or not anything calls them.
std::vector<OpsetImport> ImportsOf(const Model& model) {
  std::vector<OpsetImport> imports;
  absl::flat_hash_set<std::pair<std::string_view, int>> seen;
  for (const Body& body : model.bodies) {
    for (const OpsetImport import : body.imports) {
      if (seen.emplace(import.domain, import.version).second) imports.push_back(import);
    }
  }
  return imports;
}

void FindVersionRefusals(const Model& model, Imports imports, const VersionLimits& limits,
                         RefusalSink refuse) {
  FindIrRefusal(model, limits, refuse);
  for (const OpsetImport import : imports) FindImportRefusal(model, import, limits, refuse);
}

void FindRefusals(const RuntimeSubject& subject, Imports imports, Release release,
                  RefusalSink refuse) {
  const Model& model = subject.compilation.model;
  FindVersionRefusals(model, imports, LimitsOf(release), refuse);
  if (model.main) FindValueRefusals(subject, release, refuse);
  FindOpRefusals(subject, release, refuse);
  FindQuirks(subject, release, refuse);
}

// The reason for the first error; empty if there is none.
std::string ObstacleIn(const RuntimeSubject& subject, Imports imports, Release release) {
  std::string reason;
  FindRefusals(subject, imports, release, [&](const Refusal& refusal) {
    if (reason.empty() && refusal.check.level == Level::kError) reason = refusal.reason;
  });
  return reason;
}

Diagnostic DiagnosticOf(const Compilation& compilation, const Refusal& refusal) {
  const auto [message, help] = refusal.explain();
  if (refusal.site.node) return TypedDiagnosticAt(compilation, refusal.site.node, message, help);
  if (refusal.site.value) return TypedDiagnosticAt(compilation, refusal.site.value, message, help);
  return {.message = message, .place = {.file = compilation.model.file}, .help = help};
}

}  // namespace

void CheckRuntime(const Compilation& compilation, const Target& target, const std::string& label,
                  std::span<const NodeId> nodes, Findings& findings) {
  const Model& model = compilation.model;
  const auto report = [&](const Refusal& refusal) {
    findings.ReportOnce(refusal.check, fmt::format("{}/{}", label, refusal.reason),
                        [&] { return DiagnosticOf(compilation, refusal); });
  };
  const std::vector<OpsetImport> imports = ImportsOf(model);
  FindVersionRefusals(model, imports, LimitsOf(target, label), report);
  if (const std::optional<Release> release = ParseRuntime(target.runtime)) {
    FindRefusals({compilation, nodes}, imports, *release, report);
  }
}

ReleaseRange ReleasesThatRun(const Compilation& compilation) {
  const Model& model = compilation.model;
  if (!model.main) return {};
  const RuntimeSubject subject(compilation, model.GraphOf(model.main).nodes);
  const std::vector<OpsetImport> imports = ImportsOf(model);
  ReleaseRange range;
  const auto add_limit = [&](const std::string& reason) {
    if (!reason.empty() && std::ranges::count(range.limits, reason) == 0) {
      range.limits.push_back(reason);
    }
  };
  std::string previous;
  for (Release release = OldestRelease(); release <= NewestRelease(); ++release.minor) {
    std::string obstacle = ObstacleIn(subject, imports, release);
    if (obstacle.empty()) {
      range.releases.push_back(release);
      add_limit(previous);
    } else if (previous.empty() && !range.releases.empty()) {
      add_limit(obstacle);
    }
    previous = std::move(obstacle);
  }
  if (range.releases.empty()) add_limit(previous);
  return range;
}

std::string ToString(const ReleaseRange& range) {
  std::vector<std::string> runs;
  for (auto first = range.releases.begin(); first != range.releases.end();) {
    auto last = std::adjacent_find(first, range.releases.end(),
                                   [](Release a, Release b) { return b.minor != a.minor + 1; });
    if (last == range.releases.end()) --last;
    runs.push_back(ToString(*first) + (first == last ? "" : " to " + ToString(*last)));
    first = last + 1;
  }
  const std::string text =
      runs.empty() ? "no release of ONNX Runtime" : "ONNX Runtime " + JoinWords(runs, "and");
  return range.limits.empty() ? text : fmt::format("{} ({})", text, fmt::join(range.limits, "; "));
}

void LintUnusedImports(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  // With a runtime as the target, only that release matters.
  if (compilation.spec.target && !compilation.spec.target->runtime.empty()) return;
  std::vector<OpsetImport> used;
  std::vector<OpsetImport> unused;
  for (const OpsetImport import : ImportsOf(model)) {
    (IsUnused(model, import) ? unused : used).push_back(import);
  }
  // A model must import something, and one with errors loads nowhere.
  if (used.empty() || unused.empty() ||
      std::ranges::any_of(compilation.solution.values, &SolvedValue::poisoned)) {
    return;
  }
  std::optional<RuntimeSubject> subject;
  for (const OpsetImport import : unused) {
    for (Release release = OldestRelease(); release <= NewestRelease(); ++release.minor) {
      const int newest = NewestOpset(release, import.domain).value_or(import.version);
      if (import.version <= newest) continue;
      if (!subject) subject.emplace(compilation, model.GraphOf(model.main).nodes);
      if (!ObstacleIn(*subject, used, release).empty()) continue;
      findings.Report(
          checks::kUnusedImport,
          {.message = fmt::format("no node uses the import of {}, and it keeps {} from loading "
                                  "the model",
                                  NameImport(import), RuntimeName(release)),
           .place = {.file = model.file},
           .help = fmt::format("in `opset_import`, lower it to {} or drop it", newest)});
      break;
    }
  }
}

}  // namespace bbc::core
