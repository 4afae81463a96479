// How a draft changes.

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "ir/draft.h"

namespace bbc::core {
namespace {

// Without the tensors and the subgraphs that it holds, which are counted by themselves. A new node
// is about as large as the one whose name and metadata it takes.
std::int64_t BytesOfNode(const Model& model, NodeId id) {
  const Node& node = model.nodes[id];
  std::int64_t bytes = std::ssize(node.encoded);
  for (const Attribute& attribute : node.attributes) bytes -= std::ssize(attribute.encoded);
  return bytes;
}

}  // namespace

Draft::Added Draft::Apply(NodeId node, const Patch& patch) {
  const GraphId graph = nodes[node].graph;
  const ValueIds outputs = nodes[node].outputs;
  Added added;
  if (patch.inlined) Inline(patch.inlined, graph, added);
  for (const NewValue& made : patch.values()) {
    const DraftValue& like =
        values[made.like ? made.like : *std::ranges::find_if(outputs, &ValueId::operator bool)];
    const ValueId id = values.Add({.namesake = like.source ? like.source : like.namesake,
                                   .graph = graph,
                                   .element = made.element,
                                   .fact = facts_.Intern(made.fact),
                                   .data = made.data,
                                   .outside = made.outside});
    if (made.data) {
      graphs[graph].weights.push_back(id);
      added.constants.push_back(id);
      saved_bytes -= BytesOf(id);
    } else {
      added.nodes.push_back(AddNode(made.node, node, id));
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ValueId result = patch.results[i];
    if (!result || !outputs[i]) continue;
    DraftValue& taker = values[result];
    const DraftValue& old = values[outputs[i]];
    if (patch.IsNew(result) || old.port) {
      taker.source = old.source;
      taker.namesake = old.namesake;
      taker.port = old.port;
    }
    if (patch.IsNew(result) && taker.producer) {
      taker.element = old.element;
      taker.fact = old.fact;
      if (!patch[result].node.like) nodes[taker.producer].helper = nodes[node].helper;
    }
    taker.uses += std::exchange(values[outputs[i]].uses, 0);
    values[outputs[i]].replacement = result;
    if (old.is_constant()) saved_bytes += BytesOf(outputs[i]);
  }
  Remove(node);
  return added;
}

void Draft::Inline(GraphId branch, GraphId into, Added& added) {
  for (const ValueId output : model_.graphs[branch].outputs) {
    if (DraftValue& value = values[Resolve(output)]; value.graph == branch) value.port = false;
  }
  added.constants = std::exchange(graphs[branch].weights, {});
  added.nodes = std::exchange(graphs[branch].nodes, {});
  for (const ValueId weight : added.constants) {
    values[weight].graph = into;
    graphs[into].weights.push_back(weight);
  }
  for (const NodeId node : added.nodes) {
    nodes[node].graph = into;
    for (const ValueId output : nodes[node].outputs) {
      if (output) values[output].graph = into;
    }
  }
}

NodeId Draft::AddNode(const NewNode& made, NodeId replaced, ValueId result) {
  std::vector<Attribute>& attributes = attribute_lists_.emplace_back();
  if (made.like) {
    for (const Attribute& kept : nodes[made.like].attributes) {
      if (std::ranges::count(made.without, kept.name) == 0 &&
          std::ranges::count(made.attributes, kept.name, &IntAttribute::name) == 0) {
        attributes.push_back(kept);
      }
    }
  }
  for (const IntAttribute& each : made.attributes) {
    attributes.push_back({.name = each.name,
                          .kind = each.is_list ? AttributeKind::kInts : AttributeKind::kInt,
                          .ints = attribute_values_.emplace_back(each.values)});
  }
  for (const ValueId input : made.inputs) {
    if (input) ++values[input].uses;
  }
  const NodeId source = nodes[made.like ? made.like : replaced].source;
  saved_bytes -= BytesOfNode(model_, source);
  const GraphId graph = nodes[replaced].graph;
  const bool keeps_op = made.like && nodes[made.like].op->name == made.op;
  values[result].producer =
      nodes.Add({.op = keeps_op ? nodes[made.like].op : FindOp(made.op, graph),
                 .graph = graph,
                 .source = source,
                 .helper = !made.like || nodes[made.like].helper,
                 .removable = true,
                 .inputs = made.inputs,
                 .outputs = {result},
                 .attributes = attributes});
  return values[result].producer;
}

void Draft::Replace(ValueId old_value, ValueId new_value) {
  values[new_value].uses += std::exchange(values[old_value].uses, 0);
  values[old_value].replacement = new_value;
  saved_bytes += BytesOf(old_value);
}

void Draft::Remove(NodeId node) {
  for (std::vector<NodeId> unused = {node}; !unused.empty();) {
    DraftNode& gone = nodes[unused.back()];
    unused.pop_back();
    if (std::exchange(gone.removed, true)) continue;
    saved_bytes += BytesOfNode(model_, gone.source);
    for (const ValueId input : gone.inputs) Release(input, unused);
    for (const GraphId graph : gone.subgraphs) {
      unused.insert(unused.end(), graphs[graph].nodes.begin(), graphs[graph].nodes.end());
      for (const ValueId output : model_.graphs[graph].outputs) Release(output, unused);
    }
  }
}

void Draft::Release(ValueId id, std::vector<NodeId>& unused) {
  id = Resolve(id);
  if (!id || --values[id].uses > 0) return;
  const std::int64_t bytes = BytesOf(id);
  saved_bytes += bytes;
  if (bytes > kLargestCopiedTensor && !values[id].producer) values[id].data.reset();
  if (values[id].producer && IsUnused(values[id].producer)) unused.push_back(values[id].producer);
}

}  // namespace bbc::core
