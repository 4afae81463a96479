#include "ops/release.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "fmt/format.h"
#include "ops/catalogue.h"
#include "ops/table.h"

namespace bbc::core {
namespace {

#include "ops/generated/versions.inc"
static_assert(kElementTypeCount == kLastElementType, "add ONNX's new types to ElementType");

constexpr GeneratedTable kLimitTable(
#include "ops/generated/limits.inc"
);

std::optional<int> LimitOf(OpSource source, std::string_view domain, std::string_view name) {
  for (GeneratedRow& row : kLimitTable.RowsOf(domain, name)) {
    if (row.IsOf(source)) return row.TakeNumber();
  }
  return std::nullopt;
}

}  // namespace

Release OldestRelease() { return {kOldestMinor}; }
Release NewestRelease() { return {kNewestMinor}; }
std::string ToString(Release release) { return fmt::format("1.{}", release.minor); }

std::optional<Release> ParseRuntime(std::string_view text) {
  if (text == "onnxruntime") return NewestRelease();
  if (!absl::ConsumePrefix(&text, "onnxruntime@1.")) return std::nullopt;
  const std::vector<std::string_view> numbers = absl::StrSplit(text, '.');
  const auto is_number = [](std::string_view each) {
    return !each.empty() && std::ranges::all_of(each, absl::ascii_isdigit);
  };
  if (numbers.size() > 2 || !std::ranges::all_of(numbers, is_number)) return std::nullopt;
  const Release release{TableNumber(numbers[0])};
  if (release < OldestRelease() || release > NewestRelease()) return std::nullopt;
  return release;
}

std::string_view OnnxVersion() { return kOnnxVersion; }

std::optional<int> NewestOpset(std::string_view domain) {
  return LimitOf(std::nullopt, domain, "opset");
}
std::optional<int> NewestOpset(Release release, std::string_view domain) {
  return LimitOf(release, domain, "opset");
}
int NewestIrVersion() { return LimitOf(std::nullopt, "", "ir").value_or(0); }
int NewestIrVersion(Release release) { return LimitOf(release, "", "ir").value_or(0); }

}  // namespace bbc::core
