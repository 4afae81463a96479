#include <algorithm>
#include <string_view>
#include <vector>

#include "check/lints/lints.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxConditionSources = 64;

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
  std::vector<ValueId> sources(owner.inputs.begin(), owner.inputs.end());
  for (std::size_t i = 0; i < std::min(sources.size(), kMaxConditionSources); ++i) {
    if (!sources[i]) continue;
    const Value& value = model.values[sources[i]];
    if (!value.producer) continue;
    const Node& node = model.nodes[value.producer];
    const std::string_view op = model.ops[node.op].name;
    if ((op == "Shape" || op == "Size") && !node.inputs.empty() && node.inputs[0]) {
      const Value& measured = model.values[node.inputs[0]];
      if (measured.producer || model.graphs[measured.graph].body != model.main) return true;
    }
    sources.insert(sources.end(), node.inputs.begin(), node.inputs.end());
  }
  return false;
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
  // Nor is one that only an assumption rules out.
  if (!compilation.solution.assumptions.empty()) return;
  const Model& model = compilation.model;
  for (const GraphId id : compilation.solution.dead_branches) {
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
