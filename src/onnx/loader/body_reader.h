#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "onnx/loader/attribute_reader.h"
#include "onnx/loader/loading.h"
#include "onnx/loader/name_scope.h"
#include "onnx/loader/op_table.h"
#include "onnx/loader/outline.h"
#include "onnx/loader/tensor_reader.h"
#include "onnx/loader/type_table.h"

namespace bbc::core {

// Reads the main graph or a function, with its subgraphs, in one pass over its nodes.
class BodyReader {
 public:
  BodyReader(Loading& loading, OpTable& ops, TensorReader& tensors);

  void Read(BodyId body, const GraphOutline& outline);

 private:
  // What has to wait until all of a graph's values are defined.
  struct OpenInput {
    NodeId node;
    ValueId* slot;
    std::string_view name;
  };
  struct OpenSubgraphs {
    NodeId node;
    std::span<Attribute> attributes;
  };
  struct Postponed {
    std::vector<OpenInput> inputs;
    std::vector<OpenSubgraphs> subgraphs;
  };

  GraphId ReadGraph(const GraphOutline& outline, Graph graph, NameScope* outer);
  void ReadNodes(const GraphOutline& outline, NameScope& scope);
  void ReadNode(NodeId id, NameScope& scope, Postponed& postponed);
  // `is_outer` unless the node is in a subgraph.
  OpName SplitNode(Node& node, bool is_outer);
  AttributeList ReadAttributes(const AttributeOwner& owner, bool is_outer);
  std::span<const ValueId> ReadNodeInputs(NodeId id, const NameScope& scope, Postponed& postponed);
  void ReadSubgraphs(const OpenSubgraphs& open, NameScope& scope);

  Loading& loading_;
  Model& model_;
  OpTable& ops_;
  TensorReader& tensors_;
  TypeTable types_;
  AttributeReader attributes_;
  BodyId body_;
  // The repeated fields of the node at hand; reused from one node to the next.
  EncodedList input_names_;
  EncodedList output_names_;
  EncodedList encoded_attributes_;
  std::string_view attribute_fields_;  // From the first to the last.
  EncodedList encoded_metadata_;
  std::vector<ValueId> ports_;
  // Most nodes have the attributes of an earlier one, which they then share. By their fields.
  absl::flat_hash_map<std::string_view, std::span<Attribute>> known_attributes_;
};

}  // namespace bbc::core
