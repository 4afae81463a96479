#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "ir/draft.h"
#include "rewrite/rewrite.h"

namespace bbc::core::rewrite {

// The nodes and the small constants that a sweep has passed, by what they compute.
class Repeats {
 public:
  Repeats(const Draft& draft, const RewriteHost& host);

  // An earlier node that gives all that is read of this one, and that this one sees.
  NodeId Find(NodeId node) const;
  void Add(NodeId node);
  // An earlier constant with the same elements that this one's graph sees. Else it is added.
  ValueId FindOrAdd(ValueId constant);

 private:
  bool IsRepeatable(const Op& op) const;
  // Empty if the node must not be merged.
  const std::string& KeyOf(NodeId node) const;

  const Draft& draft_;
  const RewriteHost& host_;
  absl::flat_hash_map<std::string, NodeId> nodes_;
  absl::flat_hash_map<std::string, ValueId> constants_;
  mutable absl::flat_hash_map<BodyId, bool> repeatable_functions_;
  mutable NodeId keyed_;
  mutable std::string key_;
};

}  // namespace bbc::core::rewrite
