#include "onnx/loader/node_names.h"

#include <algorithm>
#include <vector>

#include "diag/checks/load.h"
#include "fmt/format.h"
#include "ir/name_table.h"

namespace bbc::core {
namespace {

IdVector<BodyId, bool> BodiesThatRun(const Model& model) {
  IdVector<BodyId, bool> runs(model.bodies.size(), !model.main);
  if (!model.main) return runs;
  runs[model.main] = true;
  for (std::vector<BodyId> open = {model.main}; !open.empty();) {
    const BodyId body = open.back();
    open.pop_back();
    for (const NodeId node : model.bodies[body].nodes) {
      const BodyId callee = model.OpOf(node).callee;
      if (!callee || runs[callee]) continue;
      runs[callee] = true;
      open.push_back(callee);
    }
  }
  return runs;
}

}  // namespace

// ONNX Runtime turns each Constant into a weight before it compares names, and never looks into a
// function that nothing calls.
void CheckNodeNames(Loading& loading) {
  const Model& model = loading.model;
  const IdVector<BodyId, bool> runs = BodiesThatRun(model);
  for (const Graph& graph : model.graphs) {
    if (!runs[graph.body]) continue;
    const auto is_named = [&](NodeId id) {
      return !model.nodes[id].name.empty() && model.OpOf(id).name != "Constant";
    };
    NameTable names(model.nodes, std::ranges::count_if(graph.nodes, is_named));
    for (const NodeId id : graph.nodes) {
      const NodeId earlier = is_named(id) ? names.Add(id) : NodeId();
      if (!earlier) continue;
      const Node& node = model.nodes[id];
      loading.faults.Add(checks::kDuplicateNodeName, id, node.name, [&] {
        return FaultText{fmt::format("nodes {} and {} are both named `{}`",
                                     model.nodes[earlier].index, node.index, node.name),
                         "rename one of them, or leave it without a name"};
      });
    }
  }
}

}  // namespace bbc::core
