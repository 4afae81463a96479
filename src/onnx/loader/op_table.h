#pragma once

#include <span>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "onnx/loader/loading.h"

namespace bbc::core {

// How a node or a function spells an op.
struct OpName {
  std::string_view domain;
  std::string_view name;
  std::string_view overload;
};

// Resolves nodes to standard ops and local functions, through the opset imports in force.
class OpTable {
 public:
  explicit OpTable(Loading& loading) : loading_(loading) {}

  // All functions come before the first node.
  void DeclareFunction(OpName name, BodyId body);
  // `imports` are the OperatorSetIdProtos for the nodes that follow.
  void EnterBody(BodyId body, std::span<const std::string_view> imports);
  // Sets the node's op, and marks the node if that is at fault.
  void Resolve(OpName name, NodeId node);

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, int>;

  Key FunctionKey(OpName name) const;
  int OpsetOf(std::string_view domain, NodeId node);
  int OpsetWithoutImport(std::string_view domain, NodeId node);
  Op MakeOp(OpName name, int opset) const;

  Loading& loading_;
  BodyId body_;
  absl::flat_hash_map<std::string_view, int> imports_;
  int default_opset_ = 0;  // Spares most nodes a lookup in `imports_`.
  absl::flat_hash_map<Key, BodyId> functions_;
  absl::flat_hash_map<Key, OpId> ops_;
  // Those of the default domain at `default_opset_`, which are quicker to find by name alone.
  absl::flat_hash_map<std::string_view, OpId> default_ops_;
};

}  // namespace bbc::core
