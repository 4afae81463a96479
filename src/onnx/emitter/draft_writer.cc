#include "onnx/emitter/draft_writer.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "onnx/format/field_writer.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"

namespace bbc::core {
namespace {

std::string WithName(std::string_view message, std::uint32_t tag, std::string_view name) {
  if (FindField(message, tag) == name) return std::string(message);
  std::string renamed = BytesField(tag, name);
  for (FieldReader field(message); field.Next();) {
    if (field.tag() != tag) renamed += field.encoded();
  }
  return renamed;
}

std::string AttributeHead(std::string_view name, AttributeKind kind) {
  std::string head = BytesField(tags::kAttributeName, name);
  PutInteger(head, tags::kAttributeKind, static_cast<std::uint64_t>(kind));
  return head;
}

std::string EncodeConstantNode(std::string_view output, std::string_view tensor) {
  std::string attribute = AttributeHead("value", AttributeKind::kTensor);
  PutBytes(attribute, tags::kAttributeTensor, tensor);
  return BytesField(tags::kNodeOutput, output) + BytesField(tags::kNodeOpType, "Constant") +
         BytesField(tags::kNodeAttribute, attribute);
}

}  // namespace

DraftWriter::DraftWriter(const Draft& draft, ModelSource& target, IdVector<NodeId, NodeId>& sources)
    : draft_(draft),
      model_(draft.model()),
      earlier_(SourceOf(model_)),
      target_(target),
      sources_(sources),
      names_(draft) {
  for (const GraphId id : model_.graphs.ids()) {
    const bool is_function = IsFunctionBody(model_, id);
    const std::uint32_t tag = is_function ? tags::kFunctionValueInfo : tags::kGraphValueInfo;
    for (FieldReader field(earlier_.encoded_graphs[id]); field.Next();) {
      // The output of a branch that is inlined is no port any more.
      if (field.tag() != tag && (is_function || field.tag() != tags::kGraphOutput)) continue;
      const ValueInfo info = DecodeValueInfo(field.bytes());
      std::string_view& entry = declarations_[{id, info.name}];
      if (entry.empty() || !info.type.empty()) entry = field.bytes();
    }
    for (const auto* list : {&model_.graphs[id].inputs, &model_.graphs[id].weights}) {
      for (const ValueId value : *list) inputs_[{id, model_.values[value].name}] = value;
    }
  }
}

std::string DraftWriter::WriteGraph(GraphId id) {
  const Graph& graph = model_.graphs[id];
  const bool is_function = IsFunctionBody(model_, id);
  const std::uint32_t node_tag = is_function ? tags::kFunctionNode : tags::kGraphNode;
  const std::uint32_t info_tag = is_function ? tags::kFunctionValueInfo : tags::kGraphValueInfo;
  std::string out;
  WriteNodes(id, node_tag, out);
  for (const ValueId input : graph.inputs) {
    if (model_.values[input].tensor) WriteWeight(input, out);
  }
  for (const ValueId weight : draft_.graphs[id].weights) {
    if (IsWritten(weight) && IsWrittenAsWeight(weight)) WriteWeight(weight, out);
  }
  std::size_t next_output = 0;
  for (FieldReader field(earlier_.encoded_graphs[id]); field.Next();) {
    const std::uint32_t tag = field.tag();
    if (tag == node_tag || tag == info_tag) continue;
    // The ports of a function keep their names.
    if (!is_function && tag == tags::kGraphInput) {
      WriteInput(id, field.bytes(), out);
    } else if (!is_function && tag == tags::kGraphOutput) {
      PutBytes(out, tag,
               WithName(field.bytes(), tags::kValueInfoName, names_[graph.outputs[next_output++]]));
    } else if (is_function ||
               (tag != tags::kGraphInitializer && tag != tags::kGraphSparseInitializer)) {
      out += field.encoded();
    }
  }
  WriteValueInfo(id, info_tag, out);
  return out;
}

bool DraftWriter::IsWritten(ValueId weight) const {
  return draft_.IsAlive(weight) || draft_.graphs[draft_.values[weight].graph].frozen;
}

// Not every runtime takes a weight for an output.
bool DraftWriter::IsWrittenAsWeight(ValueId value) const {
  const DraftValue& weight = draft_.values[value];
  return (weight.stored && model_.values[value].graph == weight.graph) ||
         (draft_.TakesWeights(weight.graph) && !weight.port);
}

void DraftWriter::WriteNodes(GraphId id, std::uint32_t tag, std::string& out) {
  const DraftGraph& graph = draft_.graphs[id];
  for (const ValueId weight : graph.weights) {
    if (!IsWritten(weight) || IsWrittenAsWeight(weight)) continue;
    sources_.Add({});
    Put(out, tag, EncodeConstantNode(names_[weight], EncodeTensor(weight)), /*outside=*/false);
  }
  for (const NodeId node : graph.nodes) {
    if (!draft_.nodes[node].removed) sources_.Add(draft_.nodes[node].source);
  }
  for (const NodeId node : graph.nodes) {
    if (!draft_.nodes[node].removed) WriteNode(node, tag, out);
  }
}

bool DraftWriter::IsUnchanged(NodeId id) const {
  const DraftNode& node = draft_.nodes[id];
  if (node.source != id || !node.subgraphs.empty()) return false;
  const Node& old = model_.nodes[id];
  const auto keeps_name = [&](ValueId value) {
    return !value || names_[value] == model_.values[value].name;
  };
  return names_[id] == old.name && std::ranges::all_of(old.inputs, keeps_name) &&
         std::ranges::all_of(old.outputs, keeps_name);
}

void DraftWriter::WriteNode(NodeId id, std::uint32_t tag, std::string& out) {
  const DraftNode& node = draft_.nodes[id];
  const std::string_view old = model_.nodes[node.source].encoded;
  if (IsUnchanged(id)) return PutUnchanged(out, tag, old);
  std::string message;
  for (const ValueId input : node.inputs) PutBytes(message, tags::kNodeInput, names_[input]);
  for (const ValueId output : node.outputs) PutBytes(message, tags::kNodeOutput, names_[output]);
  if (!names_[id].empty()) PutBytes(message, tags::kNodeName, names_[id]);
  PutBytes(message, tags::kNodeOpType, node.op->name);
  for (const Attribute& attribute : node.attributes) {
    PutBytes(message, tags::kNodeAttribute, EncodeAttribute(node, attribute));
  }
  for (FieldReader field(old); field.Next();) {
    const std::uint32_t kept = field.tag();
    const bool names_op = kept == tags::kNodeDomain || kept == tags::kNodeOverload;
    const bool is_written = kept == tags::kNodeInput || kept == tags::kNodeOutput ||
                            kept == tags::kNodeName || kept == tags::kNodeOpType ||
                            kept == tags::kNodeAttribute;
    if (!is_written && (!names_op || node.source == id)) message += field.encoded();
  }
  PutBytes(out, tag, message);
}

std::string DraftWriter::EncodeAttribute(const DraftNode& node, const Attribute& attribute) {
  std::string out;
  if (attribute.encoded.empty()) {
    out = AttributeHead(attribute.name, attribute.kind);
    const bool is_list = attribute.kind == AttributeKind::kInts;
    for (const std::int64_t value : attribute.ints) {
      PutInteger(out, is_list ? tags::kAttributeInts : tags::kAttributeInt, value);
    }
    return out;
  }
  if (node.subgraphs.empty()) return std::string(attribute.encoded);
  const auto start = [&](GraphId graph) { return earlier_.encoded_graphs[graph].data(); };
  for (FieldReader field(attribute.encoded); field.Next();) {
    const auto graph = std::ranges::lower_bound(node.subgraphs, field.bytes().data(), {}, start);
    if (graph != node.subgraphs.end() && start(*graph) == field.bytes().data()) {
      PutBytes(out, field.tag(), WriteGraph(*graph));
    } else {
      out += field.encoded();
    }
  }
  return out;
}

void DraftWriter::WriteWeight(ValueId value, std::string& out) {
  if (value.index() >= model_.values.size()) {
    return Put(out, tags::kGraphInitializer, EncodeTensor(value), draft_.values[value].outside);
  }
  const Tensor& tensor = model_.tensors[model_.values[value].tensor];
  const auto tag = tensor.sparse ? tags::kGraphSparseInitializer : tags::kGraphInitializer;
  if (tensor.name == names_[value] && !tensor.sparse) return PutUnchanged(out, tag, tensor.encoded);
  if (tensor.sparse) return PutBytes(out, tag, EncodeTensor(value));
  Put(out, tag, EncodeTensor(value), earlier_.loans.IsOutside(tensor.encoded));
}

std::string DraftWriter::EncodeTensor(ValueId value) const {
  std::string out;
  if (value.index() < model_.values.size()) {
    const Tensor& tensor = model_.tensors[model_.values[value].tensor];
    if (!tensor.sparse) return WithName(tensor.encoded, tags::kTensorName, names_[value]);
    for (FieldReader field(tensor.encoded); field.Next();) {
      if (field.tag() == tags::kSparseValues) {
        PutBytes(out, field.tag(), WithName(field.bytes(), tags::kTensorName, names_[value]));
      } else {
        out += field.encoded();
      }
    }
  } else if (const std::optional<Dense>& data = draft_.values[value].data) {
    for (const std::int64_t size : data->dims()) PutInteger(out, tags::kTensorDims, size);
    PutInteger(out, tags::kTensorElement, static_cast<std::uint64_t>(data->element()));
    PutBytes(out, tags::kTensorName, names_[value]);
    PutBytes(out, tags::kTensorRaw, data->bytes());
  }
  return out;
}

void DraftWriter::Put(std::string& out, std::uint32_t tag, std::string message, bool outside) {
  if (std::ssize(message) <= kLargestCopiedTensor) return PutBytes(out, tag, message);
  PutUnchanged(out, tag, target_.loans.Keep(std::move(message), outside));
}

void DraftWriter::PutUnchanged(std::string& out, std::uint32_t tag, std::string_view message) {
  if (std::ssize(message) <= kLargestCopiedTensor) return PutBytes(out, tag, message);
  PutBytes(out, tag, target_.loans.Lend(message));
}

// Before IR version 4 the weights are listed too.
void DraftWriter::WriteInput(GraphId id, std::string_view entry, std::string& out) {
  const auto input = inputs_.find({id, DecodeValueInfo(entry).name});
  if (input == inputs_.end()) return PutBytes(out, tags::kGraphInput, entry);
  if (model_.values[input->second].kind == ValueKind::kWeight && !IsWritten(input->second)) return;
  PutBytes(out, tags::kGraphInput, WithName(entry, tags::kValueInfoName, names_[input->second]));
}

void DraftWriter::WriteValueInfo(GraphId id, std::uint32_t tag, std::string& out) {
  const auto write = [&](ValueId value) {
    const ValueId source = value ? draft_.values[value].source : ValueId();
    if (!source) return;
    const auto entry =
        declarations_.find({model_.values[source].graph, model_.values[source].name});
    if (entry == declarations_.end()) return;
    PutBytes(out, tag, WithName(entry->second, tags::kValueInfoName, names_[value]));
  };
  std::ranges::for_each(model_.graphs[id].inputs, write);
  for (const ValueId weight : draft_.graphs[id].weights) {
    if (IsWritten(weight)) write(weight);
  }
  for (const NodeId node : draft_.graphs[id].nodes) {
    if (!draft_.nodes[node].removed) std::ranges::for_each(draft_.nodes[node].outputs, write);
  }
}

}  // namespace bbc::core
