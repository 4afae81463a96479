#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "diag/checks/lints.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "passes/lints/lints.h"
#include "passes/slots/dialect.h"
#include "passes/slots/wording.h"

namespace bbc::core {
namespace {

// Gathers the places of one lint into one warning.
class UnusedList {
 public:
  void Add(std::string_view name, absl::FunctionRef<Diagnostic()> describe) {
    if (first_.message.empty()) {
      first_ = describe();
    } else {
      others_.push_back(name);
    }
  }

  void Report(const Check& check, Findings& findings) && {
    if (first_.message.empty()) return;
    first_.count += static_cast<int>(others_.size());
    if (!others_.empty()) first_.notes.push_back("the same goes for " + QuotedNames(others_));
    findings.Report(check, std::move(first_));
  }

 private:
  Diagnostic first_;
  std::vector<std::string_view> others_;
};

IdVector<ValueId, bool> FindReadValues(const Model& model) {
  IdVector<ValueId, bool> read(model.values.size());
  const auto mark = [&](std::span<const ValueId> values) {
    for (const ValueId value : values) {
      if (value) read[value] = true;
    }
  };
  for (const Node& node : model.nodes) mark(node.inputs);
  for (const Graph& graph : model.graphs) mark(graph.outputs);
  return read;
}

// The inputs of functions and subgraphs are fixed by what calls them, and are left alone.
void LintUnusedValues(const Model& model, const IdVector<ValueId, bool>& read, Findings& findings) {
  const BodyId entry = model.is_recording() ? dialect::RootOf(model) : model.main;
  UnusedList inputs;
  UnusedList weights;
  for (const ValueId id : model.values.ids()) {
    const Value& value = model.values[id];
    if (read[id] || value.kind == ValueKind::kResult) continue;
    if (value.tensor) {
      weights.Add(value.name, [&] {
        return Diagnostic{.message = fmt::format("nothing reads the initializer `{}`", value.name),
                          .place = PlaceOf(model, id),
                          .help = "remove it, or connect the layer that was meant to read it"};
      });
    } else if (value.graph == model.bodies[entry].graph) {
      inputs.Add(value.name, [&] {
        return Diagnostic{.message = fmt::format("nothing reads the input `{}`", value.name),
                          .place = PlaceOf(model, id),
                          .help =
                              "remove it or, if it should matter, check that the export did "
                              "not turn it into a constant"};
      });
    }
  }
  std::move(inputs).Report(checks::kUnusedInput, findings);
  std::move(weights).Report(checks::kUnusedWeight, findings);
}

// Only ONNX's own ops are known to have no effect but their results, and in a model with slots
// even those may hold a subgraph that has.
void LintUnusedNodes(const Compilation& compilation, const IdVector<ValueId, bool>& read,
                     Findings& findings) {
  const Model& model = compilation.model;
  if (model.is_recording() || !compilation.slots.used.empty()) return;
  const auto is_read = [&](ValueId value) { return value && read[value]; };
  UnusedList nodes;
  for (const NodeId id : model.nodes.ids()) {
    const Node& node = model.nodes[id];
    if (node.outputs.empty() || std::ranges::any_of(node.outputs, is_read)) continue;
    const Op& op = model.ops[node.op];
    if ((op.schema == nullptr && !op.callee) || op.name == "Constant") continue;
    const ValueId result = node.outputs.front();
    nodes.Add(node.name.empty() && result ? model.values[result].name : node.name, [&] {
      return LintAt(compilation, id,
                    fmt::format("nothing reads the result of {}", NameNode(model, id)),
                    "remove the node, or make its result an output");
    });
  }
  std::move(nodes).Report(checks::kUnusedNode, findings);
}

void LintUnusedFunctions(const Model& model, Findings& findings) {
  IdVector<BodyId, bool> called(model.bodies.size());
  for (const Node& node : model.nodes) {
    if (const BodyId callee = model.ops[node.op].callee) called[callee] = true;
  }
  const BodyId entry = model.is_recording() ? dialect::RootOf(model) : model.main;
  UnusedList functions;
  for (const BodyId id : model.bodies.ids()) {
    const Body& body = model.bodies[id];
    if (called[id] || id == entry || FindMetadata(body.metadata, dialect::kPhaseKey)) continue;
    functions.Add(body.name, [&] {
      return Diagnostic{.message = fmt::format("nothing calls the function `{}`", body.name),
                        .place = PlaceOf(model, id),
                        .help = "remove it, or check the domain of the node that should call it"};
    });
  }
  std::move(functions).Report(checks::kUnusedFunction, findings);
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
