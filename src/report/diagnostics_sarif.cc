#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "diag/catalogue.h"
#include "fmt/format.h"
#include "report/diagnostics.h"
#include "report/json_writer.h"
#include "report/place.h"

namespace bbc::core {
namespace {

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
void WriteSarifMessage(JsonWriter& json, std::string_view key, std::string_view text) {
  json.Object(key, [&] {
    json.String("text", absl::StrReplaceAll(text, {{"{", "{{"}, {"}", "}}"}, {"](", "] ("}}));
  });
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

void WriteSarifRule(JsonWriter& json, std::string_view name) {
  json.String("id", name);
  const Check* check = FindCheck(name);
  if (check == nullptr) return;  // A program's own stage reported it.
  WriteSarifMessage(json, "shortDescription", check->summary);
  WriteSarifMessage(json, "fullDescription", check->explanation);
  WriteSarifMessage(json, "help", check->explanation);
  json.Object("defaultConfiguration", [&] {
    json.String("level", check->level == Level::kOff ? "none" : LevelName(check->level));
  });
}

void WriteSarifTool(JsonWriter& json, std::span<const Diagnostic> diagnostics,
                    std::string_view version) {
  std::set<std::string_view> rules;
  for (const Diagnostic& diagnostic : diagnostics) rules.insert(diagnostic.name);
  json.Object("driver", [&] {
    json.String("name", "bbc");
    json.String("semanticVersion", version);
    json.Objects("rules", rules, WriteSarifRule);
  });
}

void WriteSarifLocation(JsonWriter& json, const Place& place) {
  json.Object("physicalLocation", [&] {
    json.Object("artifactLocation", [&] { json.String("uri", SarifUri(place.file)); });
    // A binary file has no lines, but code scanning wants a region.
    json.Object("region", [&] {
      json.Int("startLine", std::max(place.line, 1));
      json.Int("startColumn", std::max(place.column, 1));
    });
  });
  const std::string& name = place.node.empty() ? place.value : place.node;
  if (name.empty()) return;
  json.Array("logicalLocations", [&] {
    json.Object("", [&] {
      json.String("name", name);
      json.String("fullyQualifiedName",
                  place.function.empty() ? name : place.function + "/" + name);
    });
  });
}

void WriteSarifResults(JsonWriter& run, std::span<const Diagnostic> diagnostics) {
  std::map<std::uint64_t, int> occurrences;
  run.Objects("results", diagnostics, [&](JsonWriter& json, const Diagnostic& diagnostic) {
    json.String("ruleId", diagnostic.name);
    json.String("level", LevelName(diagnostic.level));
    WriteSarifMessage(json, "message", DiagnosticBody(diagnostic));
    json.Objects("locations", std::span(&diagnostic.place, 1), WriteSarifLocation);
    // The one key that code scanning reads. Left to itself it would hash "line 1" of the model,
    // and take all findings of a rule for one.
    json.Object("partialFingerprints", [&] {
      const std::uint64_t hash = FindingHash(diagnostic);
      json.String("primaryLocationLineHash", fmt::format("{:016x}:{}", hash, ++occurrences[hash]));
    });
    json.Int("occurrenceCount", diagnostic.count);
  });
}

}  // namespace

std::string DiagnosticsAsSarif(std::span<const Diagnostic> diagnostics, std::string_view version) {
  return JsonWriter::Document(JsonWriter::Layout::kIndented, [&](JsonWriter& json) {
    json.String("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json.String("version", "2.1.0");
    json.Array("runs", [&] {
      json.Object("", [&] {
        json.Object("tool", [&] { WriteSarifTool(json, diagnostics, version); });
        WriteSarifResults(json, diagnostics);
      });
    });
  });
}

}  // namespace bbc::core
