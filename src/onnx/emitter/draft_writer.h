#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "ir/draft.h"
#include "ir/draft_layout.h"
#include "onnx/format/model_source.h"

namespace bbc::core {

// Encodes the graphs of a draft, for `target` to load. Large nodes and weights become its loans.
class DraftWriter {
 public:
  // `sources` gets an entry for each node, in the order in which the loader numbers them.
  DraftWriter(const Draft& draft, ModelSource& target, IdVector<NodeId, NodeId>& sources);

  std::string WriteGraph(GraphId id);

 private:
  bool IsWrittenAsWeight(ValueId value) const;
  bool IsWritten(ValueId weight) const;
  void WriteNodes(GraphId id, std::uint32_t tag, std::string& out);
  void WriteNode(NodeId id, std::uint32_t tag, std::string& out);
  bool IsUnchanged(NodeId id) const;
  std::string EncodeAttribute(const DraftNode& node, const Attribute& attribute);
  void WriteWeight(ValueId value, std::string& out);
  std::string EncodeTensor(ValueId value) const;
  void Put(std::string& out, std::uint32_t tag, std::string message, bool outside);
  void PutUnchanged(std::string& out, std::uint32_t tag, std::string_view message);
  void WriteInput(GraphId id, std::string_view entry, std::string& out);
  void WriteValueInfo(GraphId id, std::uint32_t tag, std::string& out);

  const Draft& draft_;
  const Model& model_;
  const ModelSource& earlier_;
  ModelSource& target_;
  IdVector<NodeId, NodeId>& sources_;
  DraftNames names_;
  // By the model's graph and the model's name.
  absl::flat_hash_map<std::pair<GraphId, std::string_view>, std::string_view> declarations_;
  absl::flat_hash_map<std::pair<GraphId, std::string_view>, ValueId> inputs_;
};

}  // namespace bbc::core
