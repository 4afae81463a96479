#include "diag/remark_names.h"
#include "ir/locate.h"
#include "passes/passes.h"

namespace bbc::core {

void Propagate(Compilation& compilation, Findings& /*findings*/, const Remarks& remarks) {
  const Model& model = compilation.model;
  IdVector<OpId, bool> preserving;
  for (const Op& op : model.ops) preserving.Add(compilation.rules.IsValuePreserving(op));

  IdVector<ValueId, ValueId>& same_as = compilation.problem.same_as;
  same_as = IdVector<ValueId, ValueId>(model.values.size());
  // Each graph is sorted, so one pass finds the start of every chain within it.
  for (const Graph& graph : model.graphs) {
    for (const NodeId id : graph.nodes) {
      const Node& node = model.nodes[id];
      if (!preserving[node.op] || node.broken || node.inputs.empty() || node.outputs.empty() ||
          !node.inputs[0] || !node.outputs[0]) {
        continue;
      }
      const ValueId source = same_as[node.inputs[0]] ? same_as[node.inputs[0]] : node.inputs[0];
      same_as[node.outputs[0]] = source;
      remarks.Emit(remarks::kValuePreserved, [&] {
        return RemarkBody{PlaceOf(model, id), {{"source", std::string(model.values[source].name)}}};
      });
    }
  }
}

}  // namespace bbc::core
