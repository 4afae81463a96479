#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "check/lints/lints.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/dialect.h"

namespace bbc::core {
namespace {

constexpr std::int64_t kMaxLeftoverIndices = 8;

// Exporters routinely leave a few sizes or indices behind, and the nodes that arrange them.
bool IsLeftoverWeight(const Tensor& tensor) {
  const auto is_long = [](std::int64_t size) { return size > kMaxLeftoverIndices; };
  return tensor.element == ElementType::kI64 && tensor.dims.size() <= 2 &&
         std::ranges::none_of(tensor.dims, is_long);
}

bool IsLeftoverNode(const Compilation& compilation, const Op& op, ValueId result) {
  if (op.Is(OpProperty::kConstant)) return true;
  return result && ElementOf(compilation.solution.values[result].type) == ElementType::kI64 &&
         (op.Is(OpProperty::kView) || op.Is(OpProperty::kReadsShape));
}

IdVector<ValueId, bool> FindReadValues(const Model& model) {
  IdVector<ValueId, bool> read(model.values.size());
  const auto mark = [&](std::span<const ValueId> values) {
    for (const ValueId value : values) {
      if (value) read[value] = true;
    }
  };
  for (const Node& node : model.nodes) mark(node.inputs);
  for (const Graph& graph : model.graphs) {
    mark(graph.outputs);
    mark(graph.quantization_parameters);
  }
  mark(model.training.values);
  return read;
}

// The inputs of functions and subgraphs are fixed by what calls them, and are left alone.
void LintUnusedValues(const Model& model, const IdVector<ValueId, bool>& read, Findings& findings) {
  const BodyId entry = dialect::EntryOf(model);
  for (const ValueId id : model.values.ids()) {
    const Value& value = model.values[id];
    if (read[id] || value.kind == ValueKind::kResult) continue;
    if (value.tensor) {
      if (IsLeftoverWeight(model.tensors[value.tensor])) continue;
      findings.ReportOnce(checks::kUnusedWeight, "", [&] {
        return Diagnostic{.message = fmt::format("nothing reads the initializer `{}`", value.name),
                          .place = PlaceOf(model, id),
                          .help = "remove it, or connect the layer that was meant to read it"};
      });
    } else if (value.graph == model.bodies[entry].graph) {
      findings.ReportOnce(checks::kUnusedInput, "", [&] {
        return Diagnostic{.message = fmt::format("nothing reads the input `{}`", value.name),
                          .place = PlaceOf(model, id),
                          .help =
                              "remove it or, if it should matter, check that the export did "
                              "not turn it into a constant"};
      });
    }
  }
}

// Only ONNX's own ops are known to have no effect but their results, and in a model with slots
// even those may hold a subgraph that has.
void LintUnusedNodes(const Compilation& compilation, const IdVector<ValueId, bool>& read,
                     Findings& findings) {
  const Model& model = compilation.model;
  if (!model.main || !compilation.slots.used.empty()) return;
  const auto is_read = [&](ValueId value) { return value && read[value]; };
  for (const NodeId id : model.nodes.ids()) {
    const Node& node = model.nodes[id];
    if (node.outputs.empty() || std::ranges::any_of(node.outputs, is_read)) continue;
    const Op& op = model.ops[node.op];
    if (!op.standard() && !op.callee) continue;
    if (IsLeftoverNode(compilation, op, node.outputs.front())) continue;
    findings.ReportOnce(checks::kUnusedNode, "", [&] {
      return TypedDiagnosticAt(compilation, id,
                               fmt::format("nothing reads the result of {}", NameNode(model, id)),
                               "remove the node, or make its result an output");
    });
  }
}

void LintUnusedFunctions(const Model& model, Findings& findings) {
  IdVector<BodyId, bool> called(model.bodies.size());
  for (const Node& node : model.nodes) {
    if (const BodyId callee = model.ops[node.op].callee) called[callee] = true;
  }
  for (const BodyId callee : model.training.functions) called[callee] = true;
  const BodyId entry = dialect::EntryOf(model);
  for (const BodyId id : model.bodies.ids()) {
    const Body& body = model.bodies[id];
    if (called[id] || id == entry || dialect::IsPhase(body)) continue;
    findings.ReportOnce(checks::kUnusedFunction, "", [&] {
      return Diagnostic{.message = fmt::format("nothing calls the function `{}`", body.name),
                        .place = PlaceOf(model, id),
                        .help = "remove it, or check the domain of the node that should call it"};
    });
  }
}

}  // namespace

void LintUnusedParts(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  // What a misspelt name leaves unread is a consequence of that error.
  const auto is_broken = [](const Value& value) { return value.kind == ValueKind::kBroken; };
  if (std::ranges::any_of(model.nodes, &Node::broken) ||
      std::ranges::any_of(model.values, is_broken)) {
    return;
  }
  const IdVector<ValueId, bool> read = FindReadValues(model);
  LintUnusedValues(model, read, findings);
  LintUnusedNodes(compilation, read, findings);
  LintUnusedFunctions(model, findings);
}

}  // namespace bbc::core
