#include "check/runtime/versions.h"

#include <algorithm>
#include <utility>

#include "diag/checks/targets.h"
#include "fmt/format.h"

namespace bbc::core {

VersionLimits LimitsOf(Release release) {
  return {.label = RuntimeName(release),
          .ir_version = NewestIrVersion(release),
          .opset = [release](std::string_view domain) { return NewestOpset(release, domain); },
          .release = release};
}

VersionLimits LimitsOf(const Target& target, std::string label) {
  const auto opset = [&target](std::string_view domain) -> std::optional<int> {
    auto found = target.opsets.find(std::string(domain));
    if (found == target.opsets.end() && domain.empty()) found = target.opsets.find("ai.onnx");
    return found == target.opsets.end() ? std::nullopt : std::optional(found->second);
  };
  return {.label = std::move(label), .ir_version = target.ir_version, .opset = opset};
}

void FindIrRefusal(const Model& model, const VersionLimits& limits, RefusalSink refuse) {
  const std::int64_t newest = limits.ir_version.value_or(model.ir_version);
  if (model.ir_version <= newest) return;
  const auto explain = [&] {
    const auto serves = [&](Release other) { return NewestIrVersion(other) >= model.ir_version; };
    return TargetRefusal{
        fmt::format("the model has IR version {}, and {} reads up to {}", model.ir_version,
                    limits.label, newest),
        Alternatives({fmt::format("save it with `ir_version={}`", newest),
                      limits.release ? AdviseRelease(*limits.release, serves) : ""})};
  };
  refuse({checks::kTargetVersion, fmt::format("IR version {}", model.ir_version), {}, explain});
}

void FindImportRefusal(const Model& model, OpsetImport import, const VersionLimits& limits,
                       RefusalSink refuse) {
  const int newest = limits.opset(import.domain).value_or(import.version);
  if (import.version <= newest) return;
  const auto explain = [&] {
    const auto serves = [&](Release other) {
      return NewestOpset(other, import.domain).value_or(import.version) >= import.version;
    };
    return TargetRefusal{
        fmt::format("the model imports {}, and {} loads up to opset {}", NameImport(import),
                    limits.label, newest),
        Alternatives(
            {IsUnused(model, import)
                 ? fmt::format("no node uses it: drop the import, or lower it to {}", newest)
                 : fmt::format("export at opset {} or below", newest),
             limits.release ? AdviseRelease(*limits.release, serves) : ""})};
  };
  refuse({checks::kTargetVersion, NameImport(import), {}, explain});
}

bool IsUnused(const Model& model, OpsetImport import) {
  return std::ranges::none_of(model.ops, [&](const Op& op) { return op.domain == import.domain; });
}

std::string NameImport(OpsetImport import) {
  return import.domain.empty() ? fmt::format("opset {}", import.version)
                               : fmt::format("opset {} of `{}`", import.version, import.domain);
}

}  // namespace bbc::core
