#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/json.h"
#include "diag/catalogue.h"
#include "fmt/format.h"
#include "report/diagnostics.h"
#include "report/place.h"

namespace bbc::core {
namespace {

// Code scanning refuses a run with more.
constexpr std::size_t kMaxSarifResults = 25'000;

// Relative where it can be, which code scanning needs to find the file in the repository.
std::string SarifUri(const std::string& file) {
  const std::string path = file.empty() ? "." : WorkspacePath(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    if (absl::ascii_isalnum(byte) || std::string_view("/-._~").find(byte) != std::string::npos) {
      uri += byte;
    } else {
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return uri;
}

// In a SARIF message, "{0}" is a placeholder and "[text](target)" a link.
Json SarifMessage(std::string_view text) {
  return {{"text", absl::StrReplaceAll(text, {{"{", "{{"}, {"}", "}}"}, {"](", "] ("}})}};
}

// FNV-1a, which is the same in every process and release. Sizes, lines and wording are left out,
// so that an alert keeps its identity while the model changes around it.
std::uint64_t FindingHash(const Diagnostic& diagnostic) {
  const Place& place = diagnostic.place;
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", diagnostic.name, SarifUri(place.file), place.function,
                  place.node, place.value, place.line > 0 ? diagnostic.excerpt : "");
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : identity) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

Json SarifRule(std::string_view name) {
  const Check* check = FindCheck(name);
  if (check == nullptr) return {{"id", name}};  // A program's own stage reported it.
  const std::string_view level = check->level == Level::kOff ? "none" : LevelName(check->level);
  return {{"id", name},
          {"shortDescription", SarifMessage(check->summary)},
          {"fullDescription", SarifMessage(check->explanation)},
          {"help", SarifMessage(check->explanation)},
          {"defaultConfiguration", {{"level", level}}}};
}

Json SarifDriver(std::span<const Diagnostic> diagnostics, std::string_view version) {
  std::set<std::string_view> rules;
  for (const Diagnostic& diagnostic : diagnostics) rules.insert(diagnostic.name);
  return {{"name", "bbc"}, {"semanticVersion", version}, {"rules", JsonList(rules, SarifRule)}};
}

Json SarifLocation(const Place& place) {
  Json json;
  json["physicalLocation"]["artifactLocation"]["uri"] = SarifUri(place.file);
  // Given a line, GitHub's uploader hashes all of a binary model. It takes a byte offset too.
  json["physicalLocation"]["region"] =
      place.line > 0 ? Json{{"startLine", place.line}, {"startColumn", std::max(place.column, 1)}}
                     : Json{{"byteOffset", 0}};
  const std::string& name = place.node.empty() ? place.value : place.node;
  if (name.empty()) return json;
  json["logicalLocations"][0] = {
      {"name", name},
      {"fullyQualifiedName", place.function.empty() ? name : place.function + "/" + name}};
  return json;
}

Json SarifResults(std::span<const Diagnostic> diagnostics) {
  std::map<std::uint64_t, int> occurrences;
  return JsonList(diagnostics, [&](const Diagnostic& diagnostic) {
    Json json = {{"ruleId", diagnostic.name},
                 {"level", LevelName(diagnostic.level)},
                 {"message", SarifMessage(DiagnosticBody(diagnostic))}};
    json["locations"][0] = SarifLocation(diagnostic.place);
    // The one key that code scanning reads. Without it, all findings of a rule in one model
    // would be taken for one.
    const std::uint64_t hash = FindingHash(diagnostic);
    json["partialFingerprints"]["primaryLocationLineHash"] =
        fmt::format("{:016x}:{}", hash, ++occurrences[hash]);
    json["occurrenceCount"] = diagnostic.count;
    return json;
  });
}

}  // namespace

std::string DiagnosticsAsSarif(std::span<const Diagnostic> diagnostics, std::string_view version) {
  Json json = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  Json& run = json["runs"][0];
  run["tool"]["driver"] = SarifDriver(diagnostics, version);
  run["columnKind"] = "unicodeCodePoints";
  if (diagnostics.size() <= kMaxSarifResults) {
    run["results"] = SarifResults(diagnostics);
    return JsonDocument(json);
  }
  std::vector<Diagnostic> gravest(diagnostics.begin(), diagnostics.end());
  std::ranges::stable_sort(gravest, std::greater(), &Diagnostic::level);
  run["results"] = SarifResults(std::span(gravest).first(kMaxSarifResults));
  run["invocations"][0]["executionSuccessful"] = true;
  run["invocations"][0]["toolExecutionNotifications"][0]["message"] =
      SarifMessage(fmt::format("{} more findings are left out; `--format json` lists all",
                               gravest.size() - kMaxSarifResults));
  return JsonDocument(json);
}

}  // namespace bbc::core
