#include "onnx/emitter/model_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "onnx/emitter/type_writer.h"
#include "onnx/format/conversion.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/model_source.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"

namespace bbc::core {
namespace {

std::string WithoutData(std::string_view tensor, std::size_t loan) {
  std::string out;
  for (FieldReader field(tensor); field.Next();) {
    if (field.tag() != tags::kTensorRaw) out += field.encoded();
  }
  PutBytes(
      out, tags::kTensorExternalData,
      BytesField(tags::kEntryKey, "offset") + BytesField(tags::kEntryValue, std::to_string(loan)));
  PutInteger(out, tags::kTensorLocation, 1);
  return out;
}

class ModelWriter {
 public:
  ModelWriter(const Emission& emission, ComputedWeights computed)
      : computed_(computed),
        model_(emission.model),
        source_(SourceOf(model_)),
        stamps_(emission.plan.stamps),
        types_(model_, emission.plan),
        typed_in_ports_(model_.values.size()) {
    for (const GraphId id : model_.graphs.ids()) {
      if (const NodeId owner = model_.graphs[id].owner) subgraphs_[owner].push_back(id);
    }
  }

  Rope Write() {
    Rope out;
    std::size_t next_function = model_.main ? 1 : 0;
    for (FieldReader field(source_.encoded); field.Next();) {
      if (field.tag() == tags::kModelGraph) {
        out.Nest(field.tag(), WriteGraph(model_.bodies[model_.main].graph));
      } else if (field.tag() == tags::kModelFunction) {
        out.Nest(field.tag(), WriteGraph(model_.bodies[BodyId(next_function++)].graph));
      } else if (field.tag() != tags::kModelMetadata || !IsReplaced(field.bytes())) {
        out.Borrow(field.encoded());
      }
    }
    for (const auto& [key, value] : stamps_.metadata) {
      PutBytes(out.tail(), tags::kModelMetadata,
               BytesField(tags::kEntryKey, key) + BytesField(tags::kEntryValue, value));
    }
    return out;
  }

 private:
  using OldEntries = absl::flat_hash_map<std::string_view, std::string_view>;

  bool IsReplaced(std::string_view entry) const {
    const std::string_view key = FindField(entry, tags::kEntryKey);
    return std::ranges::any_of(stamps_.replaced_keys, [&](const std::string& replaced) {
      return replaced.ends_with('.') ? key.starts_with(replaced) : key == replaced;
    });
  }

  // Nodes come first and value_info last, so an artifact is written again as it is.
  Rope WriteGraph(GraphId id) {
    const Graph& graph = model_.graphs[id];
    const std::string_view encoded = source_.encoded_graphs[id];
    const bool is_function = IsFunctionBody(model_, id);
    const std::uint32_t info_tag = is_function ? tags::kFunctionValueInfo : tags::kGraphValueInfo;
    const std::uint32_t node_tag = is_function ? tags::kFunctionNode : tags::kGraphNode;
    std::vector<std::string_view> node_fields;
    std::vector<FieldReader> other_fields;
    node_fields.reserve(graph.nodes.size());
    for (FieldReader field(encoded); field.Next();) {
      if (field.tag() == node_tag) {
        node_fields.push_back(field.encoded());
      } else {
        other_fields.push_back(field);
      }
    }
    Rope out = WriteNodes(graph, node_fields, node_tag);

    OldEntries old_entries;
    std::size_t next_input = 0;
    std::size_t next_output = 0;
    for (const FieldReader& field : other_fields) {
      const std::uint32_t tag = field.tag();
      if (tag == info_tag) {
        // As in the loader, the last entry with a type counts.
        const ValueInfo info = DecodeValueInfo(field.bytes());
        std::string_view& old = old_entries[info.name];
        if (old.empty() || !info.type.empty()) old = field.bytes();
      } else if (!is_function && tag == tags::kGraphOutput) {
        WritePort(out, id, field, graph.outputs[next_output++]);
      } else if (!is_function && tag == tags::kGraphInput && next_input < graph.inputs.size() &&
                 model_.values[graph.inputs[next_input]].name ==
                     DecodeValueInfo(field.bytes()).name) {
        WritePort(out, id, field, graph.inputs[next_input++]);
      } else if (!is_function && tag == tags::kGraphInitializer) {
        CopyField(out, field.encoded());
      } else {
        out.Borrow(field.encoded());
      }
    }
    WriteValueInfo(graph, old_entries, info_tag, out.tail());
    return out;
  }

  // Of a node or a weight.
  void CopyField(Rope& out, std::string_view encoded) const {
    FieldReader field(encoded);
    const auto loan = field.Next() ? source_.loans.NumberOf(field.bytes()) : std::nullopt;
    if (!loan) return out.Borrow(encoded);
    const std::string_view message = source_.loans[*loan];
    if (computed_ == ComputedWeights::kExternal && source_.loans.IsOutside(message)) {
      return PutBytes(out.tail(), field.tag(), WithoutData(message, *loan));
    }
    PutInteger(out.tail(), field.tag(), message.size());
    out.Borrow(message);
  }

  void WritePort(Rope& out, GraphId graph, const FieldReader& field, ValueId value) {
    if (field.bytes().empty()) return out.Borrow(field.encoded());
    if (!DecodeValueInfo(field.bytes()).type.empty()) typed_in_ports_[value] = true;
    if (types_.WritePort(out.tail(), field.tag(), graph, value, field.bytes())) {
      typed_in_ports_[value] = true;
    }
  }

  void WriteValueInfo(const Graph& graph, const OldEntries& old_entries, std::uint32_t tag,
                      std::string& out) {
    // Room that is never touched costs nothing, and growing would copy.
    constexpr std::size_t kUsualEntryBytes = 160;
    out.reserve(out.size() + (kUsualEntryBytes * graph.nodes.size()));
    const auto write = [&](ValueId value) {
      if (!value || typed_in_ports_[value] || model_.values[value].name.empty()) return;
      const auto old =
          old_entries.empty() ? old_entries.end() : old_entries.find(model_.values[value].name);
      types_.Write(out, tag, value, old == old_entries.end() ? std::string_view() : old->second);
    };
    std::ranges::for_each(graph.inputs, write);
    std::ranges::for_each(graph.weights, write);
    for (const NodeId node : graph.nodes) std::ranges::for_each(model_.nodes[node].outputs, write);
  }

  Rope WriteNodes(const Graph& graph, std::span<const std::string_view> fields, std::uint32_t tag) {
    Rope out;
    for (const NodeId node : graph.nodes) {
      if (subgraphs_.contains(node) || stamps_.converted_constants.contains(node)) {
        out.Nest(tag, RewriteNode(node));
      } else {
        CopyField(out, fields[model_.nodes[node].index]);
      }
    }
    return out;
  }

  Rope RewriteNode(NodeId node) {
    Rope out;
    for (FieldReader field(model_.nodes[node].encoded); field.Next();) {
      if (field.tag() == tags::kNodeAttribute) {
        out.Nest(field.tag(), RewriteAttribute(node, field.bytes()));
      } else {
        out.Borrow(field.encoded());
      }
    }
    return out;
  }

  Rope RewriteAttribute(NodeId node, std::string_view encoded) {
    const auto converted = stamps_.converted_constants.find(node);
    const Attribute* value = converted == stamps_.converted_constants.end()
                                 ? nullptr
                                 : FindAttribute(model_.nodes[node].attributes, "value");
    const bool converts = value != nullptr && value->encoded == encoded;
    Rope out;
    for (FieldReader field(encoded); field.Next();) {
      if (const GraphId graph = SubgraphAt(node, field.bytes())) {
        out.Nest(field.tag(), WriteGraph(graph));
      } else if (converts && field.tag() == tags::kAttributeTensor) {
        PutBytes(
            out.tail(), field.tag(),
            ConvertTensor(model_.tensors[value->tensor], converted->second, source_.weight_files));
      } else {
        out.Borrow(field.encoded());
      }
    }
    return out;
  }

  // A node's subgraphs have their ids in the order of their bytes.
  GraphId SubgraphAt(NodeId node, std::string_view bytes) const {
    const auto graphs = subgraphs_.find(node);
    if (graphs == subgraphs_.end()) return {};
    const auto start = [&](GraphId graph) { return source_.encoded_graphs[graph].data(); };
    const auto found = std::ranges::lower_bound(graphs->second, bytes.data(), {}, start);
    return found != graphs->second.end() && start(*found) == bytes.data() ? *found : GraphId();
  }

  ComputedWeights computed_;
  const Model& model_;
  const ModelSource& source_;
  const Stamps& stamps_;
  TypeWriter types_;
  IdVector<ValueId, bool> typed_in_ports_;  // These need no value_info.
  absl::flat_hash_map<NodeId, std::vector<GraphId>> subgraphs_;
};

}  // namespace

Rope WriteModel(const Emission& emission, ComputedWeights computed) {
  return ModelWriter(emission, computed).Write();
}

}  // namespace bbc::core
