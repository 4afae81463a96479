#pragma once

#include <string>

#include "compilation/compilation.h"

namespace bbc::core {

// A finding at a node, which shows the types that `solution` gives its operands.
Diagnostic TypedDiagnosticAt(const Compilation& compilation, const Solution& solution, NodeId node,
                             std::string message, std::string help);
// The same, by the compilation's own solution.
Diagnostic TypedDiagnosticAt(const Compilation& compilation, NodeId node, std::string message,
                             std::string help);
// A finding at a value, which shows the node that makes it, if one does.
Diagnostic TypedDiagnosticAt(const Compilation& compilation, ValueId value, std::string message,
                             std::string help);

}  // namespace bbc::core
