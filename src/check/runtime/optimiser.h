#pragma once

#include <optional>
#include <vector>

#include "compilation/compilation.h"

namespace bbc::core {

// What ONNX Runtime's default optimiser takes out of a model before it looks for kernels. Where
// that is in doubt the answer is yes, so that no node is refused which may never need a kernel.
class Optimiser {
 public:
  explicit Optimiser(const Compilation& compilation) : compilation_(compilation) {}

  bool MayDropBranch(GraphId branch) const;
  bool MayDropNode(NodeId id) const;

  bool IsRead(ValueId value) const { return !facts().readers[value].empty(); }
  // The node that alone reads `value`, if it is not an output of its graph too.
  NodeId OnlyReader(ValueId value) const;
  // The elements of a small weight or Constant; empty for any other value.
  std::vector<Element> StoredElements(ValueId value) const;

 private:
  struct Facts {
    IdVector<ValueId, std::vector<NodeId>> readers;  // An output of a graph has no id as a reader.
    IdVector<ValueId, bool> foldable;
    IdVector<NodeId, bool> only_measured;
  };

  const Facts& facts() const;
  void AddFactsOf(const Graph& graph, Facts& facts) const;
  bool IsFoldable(const Node& node, const Facts& facts) const;
  bool IsIdle(const Node& node) const;
  bool IsOnlyMeasured(const Node& node, const Facts& facts) const;
  bool IsReluBeforeClip(const Node& node) const;
  const Shape& ShapeOf(ValueId value) const;

  const Compilation& compilation_;
  mutable std::optional<Facts> facts_;  // Most models need none.
};

}  // namespace bbc::core
