#include "check/lints/lints.h"

#include <algorithm>

#include "diag/checks/solve.h"

namespace bbc::core {

bool FailsAtBoundSizes(const Findings& findings) {
  return std::ranges::any_of(findings.all(), [](const Diagnostic& each) {
    return each.name == checks::kRequirementViolated.name ||
           each.name == checks::kRunsOnlyWhenEmpty.name;
  });
}

}  // namespace bbc::core
