#include "report/remarks.h"

#include <cstdint>
#include <variant>

#include "fmt/format.h"
#include "report/escape.h"
#include "report/json_parts.h"
#include "report/place.h"

namespace bbc::core {
namespace {

std::string RemarkValueText(const RemarkValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return fmt::format("`{}`", *text);
  return std::visit([](const auto& plain) { return fmt::to_string(plain); }, value);
}

Json RemarkValueJson(const RemarkValue& value) {
  return std::visit([](const auto& plain) { return Json(plain); }, value);
}

}  // namespace

std::string_view RemarkKindName(RemarkKind kind) {
  if (kind == RemarkKind::kApplied) return "applied";
  return kind == RemarkKind::kMissed ? "missed" : "analysis";
}

std::string RemarkAsText(const Remark& remark) {
  std::string line = fmt::format("remark[{},{},{}]: {}", remark.pass, RemarkKindName(remark.kind),
                                 remark.name, DescribePlace(remark.place));
  std::string_view separator = ": ";
  for (const auto& [key, value] : remark.args) {
    line += fmt::format("{}{}={}", separator, key, RemarkValueText(value));
    separator = ", ";
  }
  return Printable(line) + "\n";
}

std::string RemarkAsJson(const Remark& remark) {
  const Json json = {{"pass", remark.pass},
                     {"kind", RemarkKindName(remark.kind)},
                     {"name", remark.name},
                     {"place", PlaceJson(remark.place)},
                     {"args", JsonObject(remark.args, RemarkValueJson)}};
  return JsonText(json, kOneLine) + "\n";
}

}  // namespace bbc::core
