#include <algorithm>
#include <string_view>

#include "check/lints/lints.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "ir/walk_back.h"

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

// Exporters know the shapes of inputs, and cannot fold a test of any other shape.
bool TestsInnerShape(const Model& model, const Node& owner) {
  const auto visit = [&](ValueId value) {
    const ValueId id = MeasuredBy(model, value);
    if (!id) return WalkStep::kOn;
    const Value& measured = model.values[id];
    const bool inner = measured.producer || model.graphs[measured.graph].body != model.main;
    return inner ? WalkStep::kFound : WalkStep::kPrune;
  };
  return WalkBack(model, owner.inputs, visit) == WalkEnd::kFound;
}

}  // namespace

void LintDeadBranches(const Compilation& compilation, Findings& findings) {
  const Spec& spec = compilation.spec;
  // A branch that the user's own sizes rule out is no fault of the model.
  const auto is_fixed = [](const auto& dim) {
    return dim.second.fixed() || !dim.second.formula.empty();
  };
  if (std::ranges::any_of(spec.dims, is_fixed) || !spec.inputs.empty() ||
      !compilation.fixed_earlier.empty()) {
    return;
  }
  const Model& model = compilation.model;
  for (const GraphId id : compilation.certain().dead_branches) {
    const Graph& branch = model.graphs[id];
    const Node& owner = model.nodes[branch.owner];
    if (IsConditionalSqueeze(model, owner) || TestsInnerShape(model, owner)) continue;
    findings.ReportOnce(checks::kDeadBranch, "", [&] {
      return TypedDiagnosticAt(compilation, branch.owner,
                               fmt::format("the `{}` of {} is never taken", branch.attribute,
                                           NameNode(model, branch.owner)),
                               "replace the If with its other branch, or check its condition");
    });
  }
}

}  // namespace bbc::core
