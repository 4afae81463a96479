#include "driver/pipeline/levels.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "diag/checks/bindings.h"
#include "diag/checks/driver.h"
#include "diag/checks/load.h"
#include "diag/checks/slots.h"
#include "diag/checks/targets.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// Errors about the deployment, after which every type in the artifact is still true.
constexpr std::array kLowerableErrors = {
    &checks::kUnknownDim,      &checks::kUnknownInput,       &checks::kUnresolvedType,
    &checks::kDependencyCycle, &checks::kTargetOp,           &checks::kTargetType,
    &checks::kTargetRank,      &checks::kTargetDynamicShape, &checks::kTargetBroadcast,
    &checks::kTargetVersion,   &checks::kTargetRefuses};

constexpr std::array kEnvironmentErrors = {&checks::kCannotRead, &checks::kCannotWrite,
                                           &checks::kOutOfMemory, &checks::kInternalError};

bool IsAmongChecks(const Diagnostic& diagnostic, std::span<const Check* const> among) {
  return std::ranges::find(among, std::string_view(diagnostic.name), &Check::name) != among.end();
}

}  // namespace

void ApplyLevels(const std::map<std::string, Level>& levels, std::vector<Diagnostic>& diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    const auto wanted = levels.find(diagnostic.name);
    if (wanted == levels.end() || wanted->second == diagnostic.level) continue;
    if (diagnostic.level == Level::kError && !IsAmongChecks(diagnostic, kLowerableErrors)) {
      diagnostic.notes.push_back(fmt::format(
          "`{}` cannot be lowered from an error: the artifact would be false or would not run",
          diagnostic.name));
    } else {
      diagnostic.level = wanted->second;
    }
  }
  std::erase_if(diagnostics, [](const Diagnostic& entry) { return entry.level == Level::kOff; });
}

}  // namespace bbc::core

namespace bbc {

Status StatusOf(std::span<const Diagnostic> diagnostics) {
  Status status = Status::kOk;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.level != Level::kError) continue;
    if (core::IsAmongChecks(diagnostic, core::kEnvironmentErrors)) return Status::kCouldNotRun;
    status = Status::kErrors;
  }
  return status;
}

}  // namespace bbc
