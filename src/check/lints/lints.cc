#include "check/lints/lints.h"

#include <algorithm>

#include "diag/checks/solve.h"

namespace bbc::core {

bool FailsAtBoundSizes(const Findings& findings) {
  return std::ranges::count(findings.all(), checks::kRequirementViolated.name, &Diagnostic::name) >
         0;
}

}  // namespace bbc::core
