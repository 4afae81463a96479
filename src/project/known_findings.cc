#include "project/known_findings.h"

#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/json.h"
#include "bindings/document.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::uint64_t kBaselineVersion = 1;

// All names but those of the inputs and outputs are the exporter's to choose anew.
absl::flat_hash_set<std::string_view> InnerNames(const Model& model) {
  absl::flat_hash_set<std::string_view> names;
  for (const Node& node : model.nodes) names.insert(node.name);
  for (const Value& value : model.values) names.insert(value.name);
  if (!model.main) return names;
  const Graph& graph = model.GraphOf(model.main);
  for (const auto* ports : {&graph.inputs, &graph.outputs}) {
    for (const ValueId port : *ports) {
      if (port) names.erase(model.values[port].name);
    }
  }
  return names;
}

// A binding's place moves with each edit of its file, and with the working folder.
std::string WithoutPlacesIn(const Spec& spec, std::string message) {
  for (const auto& source : spec.sources) {
    const std::string name = source->PlaceAt(0).file;
    if (name.empty()) continue;
    const std::string file = name + ":";
    for (std::size_t at = message.find(file); at != std::string::npos;
         at = message.find(file, at + 1)) {
      message.replace(at, message.find_first_not_of("0123456789", at + file.size()) - at, "_");
    }
  }
  return message;
}

}  // namespace

std::vector<FindingKey> KeysOf(std::span<const Diagnostic> diagnostics, const Model* model,
                               const Spec& spec) {
  if (diagnostics.empty()) return {};
  const auto inner =
      model != nullptr ? InnerNames(*model) : absl::flat_hash_set<std::string_view>();
  std::vector<FindingKey> keys;
  for (const Diagnostic& diagnostic : diagnostics) {
    const std::string message = WithoutPlacesIn(spec, diagnostic.message);
    std::vector<std::string_view> pieces = absl::StrSplit(message, '`');
    for (std::size_t quoted = 1; quoted < pieces.size(); quoted += 2) {
      if (inner.contains(pieces[quoted])) pieces[quoted] = "_";
    }
    // As it reads once it has been through the file, which holds only UTF-8.
    const auto stored = [](std::string_view text) {
      return Json::parse(JsonText(text, kOneLine)).get<std::string>();
    };
    keys.push_back(
        {diagnostic.name, stored(diagnostic.place.op), stored(absl::StrJoin(pieces, "`"))});
  }
  return keys;
}

KnownFindings ReadKnownFindings(const std::filesystem::path& file, Findings& findings) {
  const std::optional<Document> document =
      ReadDocumentFile(file, DocumentKind::kBaseline, findings);
  if (!document || findings.has_errors()) return {};
  if (NumberUnder(document->root, "version") != kBaselineVersion) {
    findings.Report(checks::kInvalidSpec,
                    document->At(document->root.offset,
                                 fmt::format("this is no baseline of version {}", kBaselineVersion),
                                 "name a file that `bbc check --write-baseline` wrote"));
    return {};
  }
  KnownFindings known;
  for (const JsonValue& entry : ItemsUnder(document->root, "findings")) {
    const FindingKey key{TextUnder(entry, "name"), TextUnder(entry, "op"),
                         TextUnder(entry, "message")};
    known[TextUnder(entry, "model")][key] += NumberUnder(entry, "count").value_or(1);
  }
  return known;
}

std::string WriteKnownFindings(const KnownFindings& known) {
  Json entries = Json::array();
  for (const auto& [model, counts] : known) {
    for (const auto& [key, count] : counts) {
      Json entry = {{"model", model}, {"name", key.name}};
      SetIfAny(entry, "op", key.op);
      entry["message"] = key.message;
      entry["count"] = count;
      entries.push_back(std::move(entry));
    }
  }
  return JsonDocument({{"version", kBaselineVersion}, {"findings", std::move(entries)}});
}

}  // namespace bbc::core
