#include "report/difference.h"

#include <algorithm>

#include "base/text.h"
#include "fmt/format.h"
#include "report/escape.h"
#include "report/json_parts.h"

namespace bbc::core {
namespace {

std::string ChangeText(const Change& change) {
  std::string text =
      fmt::format("{}: {}\n", change.breaking ? "breaking" : "changed", Printable(change.message));
  // The other messages hold both sides already.
  if ((change.subject != "input" && change.subject != "output") || change.before == change.after)
    return text;
  if (!change.before.empty()) text += fmt::format("  - {}\n", Printable(change.before));
  if (!change.after.empty()) text += fmt::format("  + {}\n", Printable(change.after));
  return text;
}

Json ChangeJson(const Change& change) {
  Json json = {{"subject", change.subject}};
  SetIfAny(json, "name", change.name);
  SetIfAny(json, "before", change.before);
  SetIfAny(json, "after", change.after);
  json["message"] = change.message;
  json["breaking"] = change.breaking;
  if (!change.sizes.empty()) json["sizes"] = JsonObject(change.sizes);
  return json;
}

}  // namespace

std::string DifferenceAsText(const Difference& difference) {
  std::string text;
  for (const Change& change : difference.changes) text += ChangeText(change);
  if (!text.empty()) text += "\n";
  const auto breaking = std::ranges::count_if(difference.changes, &Change::breaking);
  if (breaking > 0)
    return text + fmt::format("incompatible: {}\n", Counted(breaking, "breaking change"));
  if (difference.status != Status::kOk) return text + "incompatible: a model has errors\n";
  return text + (text.empty() ? "compatible: no change for a caller\n"
                              : "compatible: no change breaks a caller\n");
}

std::string DifferenceAsJson(const Difference& difference) {
  Json json = {{"compatible", difference.status == Status::kOk}};
  json["changes"] = JsonList(difference.changes, ChangeJson);
  json["diagnostics"] = JsonList(difference.diagnostics, DiagnosticJson);
  return JsonDocument(json);
}

}  // namespace bbc::core
