#include <algorithm>
#include <string_view>

#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "passes/lints/lints.h"

namespace bbc::core {
namespace {

// Exporters write `x.squeeze(axis)` as an If on the axis's size, whatever they know of that size.
bool IsConditionalSqueeze(const Model& model, const Node& owner) {
  bool squeezes = false;
  for (const Attribute& attribute : owner.attributes) {
    if (!attribute.graph) continue;
    for (const NodeId node : model.graphs[attribute.graph].nodes) {
      const std::string_view op = model.OpOf(node).name;
      if (op != "Squeeze" && op != "Identity" && op != "Constant") return false;
      squeezes = squeezes || op == "Squeeze";
    }
  }
  return squeezes;
}

}  // namespace

void LintDeadBranches(const Compilation& compilation, Findings& findings) {
  const Spec& spec = compilation.spec;
  // A branch that the user's own sizes rule out is no fault of the model.
  const auto is_fixed = [](const auto& dim) { return dim.second.fixed(); };
  if (std::ranges::any_of(spec.dims, is_fixed) || !spec.inputs.empty() ||
      !compilation.fixed_earlier.empty()) {
    return;
  }
  const Model& model = compilation.model;
  for (const GraphId id : compilation.solution.dead_branches) {
    const Graph& branch = model.graphs[id];
    if (IsConditionalSqueeze(model, model.nodes[branch.owner])) continue;
    findings.ReportOnce(checks::kDeadBranch, "", [&] {
      return DiagnosticAt(model, branch.owner,
                          fmt::format("the `{}` of {} is never taken", branch.attribute,
                                      NameNode(model, branch.owner)),
                          "replace the If with its other branch, or check its condition");
    });
  }
}

}  // namespace bbc::core
