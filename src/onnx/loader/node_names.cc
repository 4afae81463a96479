#include "onnx/loader/node_names.h"

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "diag/checks/load.h"
#include "fmt/format.h"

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
    absl::flat_hash_map<std::string_view, std::uint32_t> first_index;
    for (const NodeId id : graph.nodes) {
      const Node& node = model.nodes[id];
      if (node.name.empty() || model.OpOf(id).name == "Constant") continue;
      if (first_index.empty()) first_index.reserve(graph.nodes.size());
      const std::uint32_t first = first_index.try_emplace(node.name, node.index).first->second;
      if (first == node.index) continue;
      loading.faults.Add(checks::kDuplicateNodeName, id, node.name, [&] {
        return FaultText{
            fmt::format("nodes {} and {} are both named `{}`", first, node.index, node.name),
            "rename one of them, or leave it without a name"};
      });
    }
  }
}

}  // namespace bbc::core
