// How a draft starts, and what can be asked of it.

#include "ir/draft.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "base/checked.h"
#include "ops/catalogue.h"

namespace bbc::core {
namespace {

// Before this, a weight had to be listed as an input too.
constexpr int kFirstIrWithPlainWeights = 4;
constexpr int kMaxSavedNodes = 48;

bool HasNoEffect(const Model& model, BodyId body, IdVector<BodyId, std::optional<bool>>& known);

bool HasNoEffect(const Model& model, const Op& op, IdVector<BodyId, std::optional<bool>>& known) {
  if (op.callee) return HasNoEffect(model, op.callee, known);
  return op.Is(OpProperty::kPure) || op.Is(OpProperty::kRandom);
}

bool HasNoEffect(const Model& model, BodyId body, IdVector<BodyId, std::optional<bool>>& known) {
  if (const std::optional<bool> answer = known[body]) return *answer;
  bool none = true;
  for (const NodeId node : model.bodies[body].nodes) {
    none = none && HasNoEffect(model, model.OpOf(node), known);
  }
  known[body] = none;
  return none;
}

int DefaultOpsetOf(const Body& body) {
  for (const OpsetImport& import : std::views::reverse(body.imports)) {
    if (import.domain.empty()) return import.version;
  }
  return 0;
}

// A Constant's value, where its attribute is no tensor.
std::optional<Dense> ListedConstant(const Attribute& attribute) {
  const auto view = [&](ElementType element, auto items, AttributeKind single) {
    return Dense::Viewing(element, attribute.kind == single ? Ints() : Ints{std::ssize(items)},
                          {reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  };
  if (attribute.kind == AttributeKind::kInt || attribute.kind == AttributeKind::kInts) {
    return view(ElementType::kI64, attribute.ints, AttributeKind::kInt);
  }
  if (attribute.kind == AttributeKind::kFloat || attribute.kind == AttributeKind::kFloats) {
    return view(ElementType::kF32, attribute.floats, AttributeKind::kFloat);
  }
  return std::nullopt;
}

}  // namespace

Draft::Draft(const Model& model, FactTable& facts, std::span<const ValueId> pinned)
    : graphs(model.graphs.size()), model_(model), facts_(facts) {
  values.Reserve(2 * model.values.size());
  for (const ValueId id : model.values.ids()) {
    const Value& value = model.values[id];
    values.Add(
        {.source = id, .graph = value.graph, .producer = value.producer, .fact = facts.unknown()});
    if (value.kind == ValueKind::kWeight) values[id].stored = value.tensor;
  }
  ReadNodes();
  // A graph comes after the one that holds it.
  for (const GraphId id : model.graphs.ids()) {
    const Graph& graph = model.graphs[id];
    graphs[id] = {.weights = graph.weights, .nodes = graph.nodes};
    for (const ValueId output : graph.outputs) {
      values[output].port = true;
      ++values[output].uses;
    }
    if (!graph.owner) continue;
    nodes[graph.owner].subgraphs.push_back(id);
    graphs[id].frozen =
        !model.OpOf(graph.owner).standard() || graphs[model.nodes[graph.owner].graph].frozen;
  }
  for (const DraftNode& node : nodes) {
    if (!graphs[node.graph].frozen) continue;
    for (const ValueId input : node.inputs) Pin(input);
  }
  for (const ValueId value : pinned) Pin(value);
  for (DraftValue& value : values) {
    value.outside = value.stored && model.storage->IsOutside(model.tensors[value.stored]);
  }
}

void Draft::ReadNodes() {
  IdVector<BodyId, std::optional<bool>> harmless(model_.bodies.size());
  nodes.Reserve(2 * model_.nodes.size());
  for (const NodeId id : model_.nodes.ids()) {
    const Node& node = model_.nodes[id];
    const Op& op = model_.OpOf(id);
    nodes.Add({.op = &op,
               .graph = node.graph,
               .source = id,
               .removable = HasNoEffect(model_, op, harmless),
               .inputs = {node.inputs.begin(), node.inputs.end()},
               .outputs = {node.outputs.begin(), node.outputs.end()},
               .attributes = node.attributes});
    for (const ValueId input : node.inputs) {
      if (input) ++values[input].uses;
    }
    if (op.Is(OpProperty::kConstant)) ReadConstant(node);
    if (nodes[id].removable) continue;
    for (NodeId owner = model_.graphs[node.graph].owner; owner && nodes[owner].removable;
         owner = model_.graphs[nodes[owner].graph].owner) {
      nodes[owner].removable = false;
    }
  }
}

void Draft::ReadConstant(const Node& node) {
  if (node.attributes.size() != 1 || node.outputs.size() != 1 || !node.outputs[0]) return;
  const Attribute& attribute = node.attributes[0];
  if (!attribute.reference.empty()) return;
  values[node.outputs[0]].stored = attribute.tensor;
  values[node.outputs[0]].data = ListedConstant(attribute);
}

void Draft::Pin(ValueId value) {
  if (!value) return;
  values[value].pinned = true;
  ++values[value].uses;
}

ValueId Draft::Resolve(ValueId value) const {
  while (value && values[value].replacement) value = values[value].replacement;
  return value;
}

bool Draft::IsAlive(ValueId value) const { return values[value].uses > 0; }

bool Draft::Sees(GraphId graph, ValueId value) const {
  while (graph != values[value].graph) {
    const NodeId owner = model_.graphs[graph].owner;
    if (!owner) return false;
    graph = nodes[owner].graph;
  }
  return true;
}

bool Draft::CanTakePlaceOf(ValueId value, ValueId port) const {
  const DraftValue& taker = values[value];
  // The type of what an unknown op gives may stand under its name alone.
  return taker.producer && nodes[taker.producer].op->schema && !taker.is_constant() &&
         !taker.port && !taker.pinned && taker.graph == values[port].graph;
}

bool Draft::TakesWeights(GraphId graph) const {
  return model_.ir_version >= kFirstIrWithPlainWeights && model_.graphs[graph].body == model_.main;
}

std::int64_t Draft::BytesOf(ValueId constant) const {
  const DraftValue& value = values[constant];
  if (value.data) return std::ssize(value.data->bytes());
  if (!value.stored) return 0;
  const Tensor& tensor = model_.tensors[value.stored];
  if (tensor.sparse || !Dense::Holds(tensor.element)) return std::ssize(tensor.encoded);
  return CheckedProduct(tensor.dims).value_or(0) * (BitWidth(tensor.element) / 8);
}

const Op* Draft::FindOp(std::string_view name, GraphId graph) const {
  const BodyId body = model_.graphs[graph].body;
  const auto [entry, is_new] = new_ops_.try_emplace({name, body});
  std::optional<Op>& op = entry->second;
  if (is_new) {
    const int opset = DefaultOpsetOf(model_.bodies[body]);
    // A runtime inlines a function, and then reads its nodes at the model's opset.
    std::optional<Schema> schema = FindSchema("", name, opset);
    const auto inlined = FindSchema("", name, DefaultOpsetOf(model_.bodies[model_.main]));
    if (schema && inlined && schema->since_version == inlined->since_version &&
        opset <= NewestOpset()) {
      op = Op{.name = name,
              .opset = opset,
              .schema = std::make_shared<const Schema>(*std::move(schema)),
              .properties = PropertiesOf("", name)};
    }
  }
  return op ? &*op : nullptr;
}

bool Draft::IsUnused(NodeId node) const {
  const DraftNode& unused = nodes[node];
  return !unused.removed && unused.removable && !graphs[unused.graph].frozen &&
         std::ranges::none_of(unused.outputs, [&](ValueId id) { return id && IsAlive(id); });
}

Savings Draft::SavingsOf(NodeId node, const Patch& patch) const {
  absl::flat_hash_map<ValueId, int> gained;
  for (const ValueId result : patch.results) ++gained[result];
  for (const NewValue& value : patch.values()) {
    for (const ValueId input : value.node.inputs) ++gained[input];
  }
  const auto is_unread = [&](ValueId id) { return !id || values[id].uses + gained[id] == 0; };
  Savings savings;
  for (std::vector<NodeId> going = {node}; !going.empty() && savings.nodes < kMaxSavedNodes;) {
    const DraftNode& gone = nodes[going.back()];
    going.pop_back();
    ++savings.nodes;
    for (const ValueId input : gone.inputs) {
      if (!input) continue;
      --gained[input];
      if (!is_unread(input)) continue;
      savings.bytes += BytesOf(input);
      const NodeId producer = values[input].is_constant() ? NodeId() : values[input].producer;
      if (producer && nodes[producer].removable &&
          std::ranges::all_of(nodes[producer].outputs, is_unread)) {
        going.push_back(producer);
      }
    }
  }
  return savings;
}

}  // namespace bbc::core
