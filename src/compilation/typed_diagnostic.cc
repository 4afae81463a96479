#include "compilation/typed_diagnostic.h"

#include <utility>

#include "ir/locate.h"

namespace bbc::core {

Diagnostic TypedDiagnosticAt(const Compilation& compilation, const Solution& solution, NodeId node,
                             std::string message, std::string help) {
  return DiagnosticAt(
      compilation.model, node, std::move(message), std::move(help),
      [&](ValueId value) { return DescribeValue(compilation.lattice, solution, value); });
}

Diagnostic TypedDiagnosticAt(const Compilation& compilation, NodeId node, std::string message,
                             std::string help) {
  return TypedDiagnosticAt(compilation, compilation.solution, node, std::move(message),
                           std::move(help));
}

Diagnostic TypedDiagnosticAt(const Compilation& compilation, ValueId value, std::string message,
                             std::string help) {
  const NodeId producer = compilation.model.values[value].producer;
  Diagnostic diagnostic =
      producer ? TypedDiagnosticAt(compilation, producer, std::move(message), std::move(help))
               : Diagnostic{.message = std::move(message), .help = std::move(help)};
  diagnostic.place = PlaceOf(compilation.model, value);
  return diagnostic;
}

}  // namespace bbc::core
