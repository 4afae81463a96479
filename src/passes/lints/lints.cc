#include "passes/lints/lints.h"

#include <algorithm>
#include <utility>

#include "diag/checks/solve.h"
#include "ir/locate.h"

namespace bbc::core {

Diagnostic LintAt(const Compilation& compilation, NodeId node, std::string message,
                  std::string help) {
  return DiagnosticAt(compilation.model, node, std::move(message), std::move(help),
                      [&](ValueId value) {
                        return DescribeValue(compilation.lattice, compilation.solution, value);
                      });
}

bool FailsAtBoundSizes(const Findings& findings) {
  return std::ranges::count(findings.all(), checks::kRequirementViolated.name, &Diagnostic::name) >
         0;
}

}  // namespace bbc::core
