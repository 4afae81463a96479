#pragma once

#include <span>

#include "bbc/diagnostic.h"
#include "ir/model.h"
#include "rewrite/rewrite.h"

namespace bbc::core {

// Which node of the source each node of the latest rewritten model comes from.
class Lineage {
 public:
  explicit Lineage(const Model& source);

  // `parents` has, for each node of `model`, the node of the model before it, or none.
  void Follow(const Model& model, const IdVector<NodeId, NodeId>& parents);

  // Both are for what was found in the latest model.
  Place PlaceInSource(const RewriteEvent& event) const;
  void PointAtSource(std::span<Diagnostic> diagnostics) const;

 private:
  const Model& source_;
  const Model* latest_;
  IdVector<NodeId, NodeId> sources_;
};

}  // namespace bbc::core
