#include "query/explain/lineage.h"

#include <algorithm>
#include <span>

namespace bbc::core {
namespace {

std::size_t PositionAmong(std::span<const ValueId> values, ValueId value) {
  return std::ranges::find(values, value) - values.begin();
}

// Lists are matched from their ends, since a Loop's body has its condition in front.
ValueId CounterpartFromEnd(std::span<const ValueId> values, ValueId value,
                           std::span<const ValueId> others) {
  const std::size_t from_end = values.size() - PositionAmong(values, value);
  return from_end > 0 && from_end <= others.size() ? others[others.size() - from_end] : ValueId();
}

}  // namespace

std::vector<ValueId> ReturnedValues(const Model& model, ValueId result) {
  const NodeId producer = model.values[result].producer;
  const Node& node = model.nodes[producer];
  std::vector<ValueId> returned;
  if (const BodyId callee = model.OpOf(producer).callee) {
    const std::vector<ValueId>& outputs = model.GraphOf(callee).outputs;
    const std::size_t position = PositionAmong(node.outputs, result);
    if (position < outputs.size()) returned.push_back(outputs[position]);
  }
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.graph) continue;
    returned.push_back(
        CounterpartFromEnd(node.outputs, result, model.graphs[attribute.graph].outputs));
  }
  std::erase(returned, ValueId());
  return returned;
}

ValueId FeedingOperand(const Model& model, ValueId input) {
  const Graph& graph = model.graphs[model.values[input].graph];
  return CounterpartFromEnd(graph.inputs, input, model.nodes[graph.owner].inputs);
}

std::vector<ValueId> PassedArguments(const Model& model, ValueId parameter) {
  const Graph& graph = model.graphs[model.values[parameter].graph];
  const std::size_t position = PositionAmong(graph.inputs, parameter);
  std::vector<ValueId> arguments;
  for (const Node& node : model.nodes) {
    if (model.ops[node.op].callee != graph.body || position >= node.inputs.size()) continue;
    if (node.inputs[position]) arguments.push_back(node.inputs[position]);
  }
  return arguments;
}

}  // namespace bbc::core
