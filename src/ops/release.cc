#include "ops/release.h"

#include "fmt/format.h"
#include "ops/catalogue.h"
#include "ops/table.h"

namespace bbc::core {
namespace {

#include "ops/generated/versions.inc"
static_assert(kElementTypeCount == kLastElementType, "add ONNX's new types to ElementType");

constexpr std::string_view kLimitTable =
#include "ops/generated/limits.inc"
    ;

std::optional<int> LimitOf(OpSource source, std::string_view domain, std::string_view name) {
  for (TableRow& row : RowsOf(kLimitTable, domain, name)) {
    if (row.IsOf(source)) return row.TakeNumber();
  }
  return std::nullopt;
}

}  // namespace

Release OldestRelease() { return {kOldestMinor}; }
Release NewestRelease() { return {kNewestMinor}; }
std::string ToString(Release release) { return fmt::format("1.{}", release.minor); }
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
