#include "report/outcome.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "report/escape.h"
#include "report/json_parts.h"
#include "report/simplification.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxSummarisedFacts = 8;

// A model whose errors are all in the baseline fails no run, but it is not "ok".
std::string_view VerdictOf(const Outcome& outcome) {
  if (outcome.status != Status::kOk) return "failed";
  return outcome.known_errors > 0 ? "known" : "ok";
}

// " (2 errors, 1 warning)", or nothing.
std::string Tally(const Outcome& outcome) {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t count, std::string_view noun, std::string_view where) {
    if (count > 0) parts.push_back(Counted(static_cast<std::int64_t>(count), noun).append(where));
  };
  const std::size_t errors =
      std::ranges::count(outcome.diagnostics, Level::kError, &Diagnostic::level);
  add(errors, "error", "");
  add(outcome.diagnostics.size() - errors, "warning", "");
  if (outcome.status != Status::kOk && errors == 0) {
    parts.emplace_back(parts.empty() ? "for its bindings" : "with --deny-warnings");
  }
  add(outcome.known_errors, "error", " in the baseline");
  add(outcome.known_warnings, "warning", " in the baseline");
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string WithCulprit(const Condition& condition) {
  const Place& place = condition.place;
  if (place.op.empty()) return condition.text;
  const std::string op = place.op.substr(place.op.rfind('.') + 1);  // Without its domain.
  return place.node.empty()
             ? fmt::format("{}  (the {} that makes `{}`)", condition.text, op, place.value)
             : fmt::format("{}  ({} `{}`)", condition.text, op, place.node);
}

std::string FactLine(std::string_view label, std::string_view fact) {
  return fmt::format("  {}: {}\n", label, Printable(fact));
}

template <typename Fact, typename Describe>
std::string FactLines(std::string_view label, const std::vector<Fact>& facts,
                      const Describe& describe) {
  std::string lines;
  const std::size_t shown = std::min(facts.size(), kMaxSummarisedFacts);
  for (const Fact& fact : std::span(facts).first(shown)) lines += FactLine(label, describe(fact));
  if (shown == facts.size()) return lines;
  return lines +
         FactLine(label, fmt::format("{} more, which `bbc inspect` lists", facts.size() - shown));
}

Json OutcomeJson(const Outcome& outcome) {
  Json json = {{"path", outcome.model}, {"verdict", VerdictOf(outcome)}};
  SetIfAny(json, "artifact", outcome.artifact);
  if (outcome.signature) {
    json["inputs"] = JsonList(outcome.signature->inputs, ValueJson);
    json["outputs"] = JsonList(outcome.signature->outputs, ValueJson);
  }
  json["requirements"] = JsonList(outcome.requirements, ConditionJson);
  json["assumptions"] = JsonList(outcome.assumptions, ConditionJson);
  json["stored_bindings"] = outcome.stored_bindings;
  json["notes"] = outcome.notes;
  if (outcome.simplification) json["simplified"] = SimplificationJson(*outcome.simplification);
  return json;
}

}  // namespace

std::string OutcomeAsText(const Outcome& outcome) {
  std::string text = fmt::format("{}: {}", VerdictOf(outcome), Printable(outcome.model));
  if (!outcome.artifact.empty()) text += " -> " + Printable(outcome.artifact);
  text += Tally(outcome) + "\n";
  // They are shown after an error too, which they may well explain.
  text += FactLines("stored binding", outcome.stored_bindings, std::identity());
  if (VerdictOf(outcome) == "ok") {
    text += FactLines("requires", outcome.requirements, WithCulprit);
    text += FactLines("assumes", outcome.assumptions, WithCulprit);
    if (outcome.simplification) text += SimplificationAsText(*outcome.simplification);
  }
  for (const std::string& note : outcome.notes) text += FactLine("note", note);
  return text;
}

std::string TallyAsText(std::span<const Outcome> outcomes) {
  if (outcomes.empty()) return "checked no model: bbc.json excludes all\n";
  if (outcomes.size() == 1) return "";
  const auto failed = std::ranges::count(outcomes, "failed", VerdictOf);
  const auto known = std::ranges::count(outcomes, "known", VerdictOf);
  std::vector<std::string> parts;
  if (failed > 0) parts.push_back(fmt::format("{} failed", failed));
  if (known > 0) parts.push_back(fmt::format("{} with known errors", known));
  if (parts.empty()) parts.emplace_back("all ok");
  return fmt::format("checked {} models: {}\n", outcomes.size(), fmt::join(parts, ", "));
}

std::string OutcomesAsJson(std::span<const Diagnostic> diagnostics,
                           std::span<const Outcome> outcomes) {
  Json json;
  json["diagnostics"] = JsonList(diagnostics, DiagnosticJson);
  json["models"] = JsonList(outcomes, OutcomeJson);
  return JsonDocument(json);
}

}  // namespace bbc::core
