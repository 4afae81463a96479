#include "passes/lints/lints.h"

#include <utility>

#include "ir/locate.h"

namespace bbc::core {

Diagnostic LintAt(const Compilation& compilation, NodeId node, std::string message,
                  std::string help) {
  return DiagnosticAt(compilation.model, node, std::move(message), std::move(help),
                      [&](ValueId value) {
                        return DescribeValue(compilation.lattice, compilation.solution, value);
                      });
}

}  // namespace bbc::core
