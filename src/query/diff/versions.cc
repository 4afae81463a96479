#include "query/diff/versions.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "check/runtime/runtime.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// By domain: the version in each model, or nothing.
using OpsetPairs = std::map<std::string_view, std::pair<std::string, std::string>>;

void AddOpsetChanges(const Model& before, const Model& after, std::vector<Change>& changes) {
  OpsetPairs opsets;
  for (const auto [domain, version] : before.bodies[before.main].imports) {
    opsets[domain].first = fmt::to_string(version);
  }
  for (const auto [domain, version] : after.bodies[after.main].imports) {
    opsets[domain].second = fmt::to_string(version);
  }
  for (const auto& [domain, versions] : opsets) {
    const auto& [old, now] = versions;
    if (old == now) continue;
    const std::string_view shown = domain.empty() ? "ai.onnx" : domain;
    std::string message = fmt::format("the opset of `{}` was {}, and is now {}", shown, old, now);
    if (old.empty()) message = fmt::format("opset {} of `{}` is now imported", now, shown);
    if (now.empty()) message = fmt::format("`{}` is no longer imported", shown);
    changes.push_back({.subject = "opset",
                       .name = std::string(shown),
                       .before = old,
                       .after = now,
                       .message = std::move(message)});
  }
}

bool IsWhollyTyped(const Compilation& compilation) {
  return std::ranges::none_of(compilation.solution.values, &SolvedValue::poisoned);
}

}  // namespace

std::vector<Change> VersionChanges(const Compilation& before, const Compilation& after) {
  if (!before.model.main || !after.model.main) return {};
  std::vector<Change> changes;
  if (before.model.ir_version != after.model.ir_version) {
    changes.push_back({.subject = "ir-version",
                       .before = fmt::to_string(before.model.ir_version),
                       .after = fmt::to_string(after.model.ir_version),
                       .message = fmt::format("the IR version was {}, and is now {}",
                                              before.model.ir_version, after.model.ir_version)});
  }
  AddOpsetChanges(before.model, after.model, changes);
  if (!IsWhollyTyped(before) || !IsWhollyTyped(after)) return changes;
  const ReleaseRange old = ReleasesThatRun(before);
  const ReleaseRange now = ReleasesThatRun(after);
  if (old.releases != now.releases) {
    changes.push_back({.subject = "runtime",
                       .before = ToString(old),
                       .after = ToString(now),
                       .message = fmt::format("the model ran on {}, and now runs on {}",
                                              ToString(old), ToString(now))});
  }
  return changes;
}

}  // namespace bbc::core
