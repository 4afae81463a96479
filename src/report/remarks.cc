#include "report/remarks.h"

#include <cstdint>
#include <variant>

#include "fmt/format.h"
#include "report/escape.h"
#include "report/json_writer.h"
#include "report/place.h"

namespace bbc::core {
namespace {

std::string RemarkValueText(const RemarkValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return fmt::format("`{}`", *text);
  return std::visit([](const auto& plain) { return fmt::to_string(plain); }, value);
}

void WriteRemarkArg(JsonWriter& json, std::string_view key, const RemarkValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) json.String(key, *text);
  if (const auto* number = std::get_if<std::int64_t>(&value)) json.Int(key, *number);
  if (const auto* truth = std::get_if<bool>(&value)) json.Bool(key, *truth);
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
  return JsonWriter::Document(JsonWriter::Layout::kOneLine, [&](JsonWriter& json) {
    json.String("pass", remark.pass);
    json.String("kind", RemarkKindName(remark.kind));
    json.String("name", remark.name);
    WritePlace(json, remark.place);
    json.Object("args", [&] {
      for (const auto& arg : remark.args) WriteRemarkArg(json, arg.first, arg.second);
    });
  });
}

}  // namespace bbc::core
