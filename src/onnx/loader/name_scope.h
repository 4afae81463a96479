#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ir/name_table.h"
#include "onnx/loader/loading.h"
#include "onnx/loader/node_order.h"

namespace bbc::core {

// The value names of one graph while it is read. Its subgraphs are read once all are defined.
class NameScope {
 public:
  NameScope(Loading& loading, GraphId graph, NameScope* outer, std::size_t expected_values);

  GraphId graph() const { return graph_; }
  int depth() const { return depth_; }
  // What the subgraphs of this graph's nodes read from its other nodes.
  std::vector<Capture>& captures() { return captures_; }

  // A value with no name in any scope.
  ValueId AddUnbound(Value value);
  // Reports a name that is taken. The new value then hides the old, and a result is broken.
  ValueId Define(Value value);

  ValueId FindLocal(std::string_view name) const { return names_.Find(name); }
  // The same, but quicker if the answer is `guess`.
  ValueId FindLocal(std::string_view name, ValueId guess) const;
  // Looks outward too. For a name that nothing defines, reports it and gives a broken value.
  ValueId Read(std::string_view name, NodeId reader);
  ValueId ReadOutput(std::string_view name);

 private:
  NodeId owner() const { return loading_.model.graphs[graph_].owner; }
  ValueId FindOuter(std::string_view name);
  ValueId VisibleOutside(std::string_view name);
  void ReportClash(ValueId value, ValueId earlier);
  std::string SuggestionFor(std::string_view name) const;

  Loading& loading_;
  GraphId graph_;
  NameScope* outer_;
  int depth_;
  std::size_t first_value_;
  NameTable<ValueId, Value> names_;
  bool has_hidden_values_ = false;  // Some value of the graph is not the one that its name finds.
  std::vector<Capture> captures_;
};

}  // namespace bbc::core
