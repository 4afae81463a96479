#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "check/lints/lints.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

using OpSuccessor = std::pair<std::string_view, std::string_view>;
constexpr std::array<OpSuccessor, 5> kOpSuccessors = {{
    {"GroupNormalization", "its form of opset 21, whose scale and bias are per channel"},
    {"Scatter", "ScatterElements"},
    {"TreeEnsembleClassifier", "TreeEnsemble"},
    {"TreeEnsembleRegressor", "TreeEnsemble"},
    {"Upsample", "Resize"},
}};

std::string DeprecationHelp(const Op& op) {
  const auto* const found = std::ranges::find(kOpSuccessors, op.name, &OpSuccessor::first);
  if (found == kOpSuccessors.end()) return "export again with a current exporter";
  return fmt::format("replace it with {}", found->second);
}

}  // namespace

void LintDeprecatedOps(const Model& model, Findings& findings) {
  if (!model.conventions.has_opsets) return;
  for (const NodeId node : model.nodes.ids()) {
    const Op& op = model.OpOf(node);
    if (op.schema == nullptr || !op.schema->deprecated) continue;
    findings.ReportOnce(checks::kDeprecatedOp, op.name, [&] {
      return DiagnosticAt(model, node,
                          fmt::format("{} is deprecated since opset {}, and the model imports {}",
                                      op.name, op.schema->since_version, op.opset),
                          DeprecationHelp(op));
    });
  }
}

}  // namespace bbc::core
