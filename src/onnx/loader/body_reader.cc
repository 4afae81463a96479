#include "onnx/loader/body_reader.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/limits.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/tags.h"
#include "onnx/loader/graph_ports.h"

namespace bbc::core {
namespace {

// Longer ones are rare, or hold a weight that must not be read.
constexpr std::size_t kLongestSharedAttributes = 256;
constexpr std::size_t kMostSharedAttributes = 1 << 14;

}  // namespace

BodyReader::BodyReader(Loading& loading, OpTable& ops, TensorReader& tensors)
    : loading_(loading),
      model_(loading.model),
      ops_(ops),
      tensors_(tensors),
      types_(loading),
      attributes_(loading, tensors_, types_) {}

void BodyReader::Read(BodyId body, const GraphOutline& outline) {
  // A reference means something in a function only.
  if (body_ == model_.main) known_attributes_.clear();
  body_ = body;
  ops_.EnterBody(body, outline.imports);
  const std::size_t first_value = model_.values.size();
  const std::size_t first_node = model_.nodes.size();
  Body& read = model_.bodies[body];
  read.graph = ReadGraph(outline, {}, nullptr);
  read.values = {first_value, model_.values.size()};
  read.nodes = {first_node, model_.nodes.size()};
  read.metadata = ReadMetadata(loading_, outline.metadata, body);
  const AttributeList defaults = attributes_.Read(outline.attribute_defaults, {.site = body});
  if (defaults.valid) read.attribute_defaults = defaults.attributes;
}

GraphId BodyReader::ReadGraph(const GraphOutline& outline, Graph graph, NameScope* outer) {
  graph.name = outline.name.name;
  graph.body = body_;
  const GraphId id = model_.graphs.Add(std::move(graph));
  loading_.source.encoded_graphs.Add(outline.encoded);
  NameScope scope(loading_, id, outer, outline.ExpectedValues());
  GraphPorts ports(loading_, outline, scope, types_);
  ports.ReadInputsAndWeights(tensors_);
  ReadNodes(outline, scope);
  ports.ReadOutputsAndDeclarations();
  return id;
}

void BodyReader::ReadNodes(const GraphOutline& outline, NameScope& scope) {
  const IdRange<NodeId> nodes(model_.nodes.size(), model_.nodes.size() + outline.nodes.size());
  Postponed postponed;
  std::uint32_t index = 0;
  for (const std::string_view written : outline.nodes) {
    const std::string_view encoded = loading_.source.loans.Resolve(written);
    ReadNode(model_.nodes.Add({.graph = scope.graph(), .index = index++, .encoded = encoded}),
             scope, postponed);
  }
  for (const OpenInput& input : postponed.inputs) *input.slot = scope.Read(input.name, input.node);
  for (const OpenSubgraphs& open : postponed.subgraphs) ReadSubgraphs(open, scope);

  std::vector<NodeId>& order = model_.graphs[scope.graph()].nodes;
  if (postponed.inputs.empty() && scope.captures().empty()) {
    order.reserve(nodes.size());
    for (const NodeId node : nodes) order.push_back(node);
  } else {
    std::ranges::stable_sort(scope.captures(), {}, &Capture::owner);
    order = SortNodes(loading_, nodes, scope.captures());
  }
}

void BodyReader::ReadNode(NodeId id, NameScope& scope, Postponed& postponed) {
  Node& node = model_.nodes[id];
  const OpName op = SplitNode(node, scope.depth() == 0);
  ops_.Resolve(op, id);
  node.inputs = ReadNodeInputs(id, scope, postponed);
  ports_.clear();
  for (const std::string_view name : output_names_) {
    ports_.push_back(
        name.empty() ? ValueId()
                     : scope.Define({.name = name, .kind = ValueKind::kResult, .producer = id}));
  }
  node.outputs = loading_.source.Keep(ports_);
  if (!encoded_metadata_.empty()) node.metadata = ReadMetadata(loading_, encoded_metadata_, id);
  if (encoded_attributes_.empty()) return;

  const Conventions& conventions = model_.conventions;
  const AttributeList list = ReadAttributes(
      {.site = id,
       .in_function = body_ != model_.main,
       .may_lack_data = !conventions.has_shapes || conventions.IsHostDomain(op.domain)},
      scope.depth() == 0);
  node.attributes = list.attributes;
  node.broken |= !list.valid;
  if (list.has_subgraphs) postponed.subgraphs.push_back({id, list.attributes});
}

AttributeList BodyReader::ReadAttributes(const AttributeOwner& owner, bool is_outer) {
  const bool may_share =
      !owner.may_lack_data && attribute_fields_.size() <= kLongestSharedAttributes;
  const auto known =
      may_share ? known_attributes_.find(attribute_fields_) : known_attributes_.end();
  if (known != known_attributes_.end()) {
    for (const Attribute& attribute : known->second) {
      if (attribute.tensor) ++model_.tensors[attribute.tensor].copies;
    }
    return {.attributes = known->second};
  }
  for (const std::string_view encoded : encoded_attributes_) {
    if (is_outer) ScanInOuterNode(Message::kAttribute, encoded, loading_.scan);
  }
  const AttributeList list = attributes_.Read(encoded_attributes_, owner);
  if (may_share && list.valid && !list.has_subgraphs && !list.has_tensor_lists) {
    if (known_attributes_.size() == kMostSharedAttributes) known_attributes_.clear();
    known_attributes_.emplace(attribute_fields_, list.attributes);
  }
  return list;
}

OpName BodyReader::SplitNode(Node& node, bool is_outer) {
  input_names_.clear();
  output_names_.clear();
  encoded_attributes_.clear();
  encoded_metadata_.clear();
  OpName op;
  for (FieldReader field(node.encoded, kOuterNodeDepth); field.Next();) {
    switch (field.tag()) {
      case tags::kNodeInput:
        field.AddBytesTo(input_names_);
        break;
      case tags::kNodeOutput:
        field.AddBytesTo(output_names_);
        break;
      case tags::kNodeName:
        node.name = field.bytes();
        break;
      case tags::kNodeOpType:
        op.name = field.bytes();
        break;
      case tags::kNodeAttribute:
        attribute_fields_ = {
            (encoded_attributes_.empty() ? field.encoded() : attribute_fields_).begin(),
            field.encoded().end()};
        field.AddBytesTo(encoded_attributes_);
        break;
      case tags::kNodeDoc:
        node.doc = field.bytes();
        break;
      case tags::kNodeDomain:
        op.domain = field.bytes();
        break;
      case tags::kNodeOverload:
        op.overload = field.bytes();
        break;
      case tags::kNodeMetadata:
        field.AddBytesTo(encoded_metadata_);
        [[fallthrough]];
      default:
        if (const FieldLayout layout = LayoutOf(Message::kNode, field.tag());
            is_outer && layout.is_message()) {
          ScanInOuterNode(layout.message, field.bytes(), loading_.scan);
        }
    }
  }
  return op;
}

std::span<const ValueId> BodyReader::ReadNodeInputs(NodeId id, const NameScope& scope,
                                                    Postponed& postponed) {
  ports_.assign(input_names_.size(), ValueId());
  const std::span<ValueId> inputs = loading_.source.Keep(ports_);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string_view name = input_names_[i];
    if (name.empty()) continue;
    inputs[i] = scope.FindLocal(name, ValueId(model_.values.size() - 1));
    if (!inputs[i]) postponed.inputs.push_back({.node = id, .slot = &inputs[i], .name = name});
  }
  return inputs;
}

void BodyReader::ReadSubgraphs(const OpenSubgraphs& open, NameScope& scope) {
  if (scope.depth() == kMaxNesting) {
    model_.nodes[open.node].broken = true;
    loading_.faults.Add(checks::kLimitExceeded, open.node, "nesting", [] {
      return FaultText{fmt::format("subgraphs are nested more than {} deep", kMaxNesting),
                       "runtimes cannot parse this either: move the inner ones into functions"};
    });
    return;
  }
  for (Attribute& attribute : open.attributes) {
    const bool single = attribute.kind == AttributeKind::kGraph;
    if (!attribute.reference.empty() || (!single && attribute.kind != AttributeKind::kGraphs)) {
      continue;
    }
    for (FieldReader field(attribute.encoded); field.Next();) {
      if (field.tag() != ValueTagOf(attribute.kind)) continue;
      const GraphId graph = ReadGraph(OutlineGraph(field.bytes()),
                                      {.owner = open.node, .attribute = attribute.name}, &scope);
      if (single) attribute.graph = graph;
    }
  }
}

}  // namespace bbc::core
