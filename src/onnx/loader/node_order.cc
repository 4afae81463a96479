#include "onnx/loader/node_order.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>

#include "diag/checks/load.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// A depth-first search with its own stack, from each node in file order.
class NodeSorter {
 public:
  NodeSorter(Loading& loading, IdRange<NodeId> nodes, std::span<const Capture> captures)
      : loading_(loading), nodes_(nodes), captures_(captures), states_(nodes.size()) {}

  std::vector<NodeId> Sort() {
    std::vector<NodeId> order;
    order.reserve(nodes_.size());
    for (const NodeId root : nodes_) {
      if (StateOf(root) == State::kWaiting) Push(root);
      while (!stack_.empty()) {
        if (const ValueId value = NextDependency(stack_.back())) {
          Follow(value);
        } else {
          order.push_back(stack_.back().node);
          StateOf(stack_.back().node) = State::kPlaced;
          stack_.pop_back();
        }
      }
    }
    if (early_reader_ && !has_cycle_) ReportDisorder();
    return order;
  }

 private:
  enum class State : std::uint8_t { kWaiting, kOnStack, kPlaced };
  struct Visit {
    NodeId node;
    std::uint32_t next_input = 0;
    std::uint32_t next_capture = 0;
    ValueId awaited;
  };

  State& StateOf(NodeId node) { return states_[nodes_.OffsetOf(node)]; }

  void Push(NodeId node) {
    StateOf(node) = State::kOnStack;
    const auto capture = std::ranges::lower_bound(captures_, node, {}, &Capture::owner);
    stack_.push_back(
        {.node = node, .next_capture = static_cast<std::uint32_t>(capture - captures_.begin())});
  }

  // The next value that the node needs from a node of the same graph.
  ValueId NextDependency(Visit& visit) const {
    const Model& model = loading_.model;
    const Node& node = model.nodes[visit.node];
    while (visit.next_input < node.inputs.size()) {
      const ValueId input = node.inputs[visit.next_input++];
      if (input && model.values[input].producer && model.values[input].graph == node.graph) {
        return input;
      }
    }
    const bool captures_more =
        visit.next_capture < captures_.size() && captures_[visit.next_capture].owner == visit.node;
    return captures_more ? captures_[visit.next_capture++].value : ValueId();
  }

  void Follow(ValueId value) {
    stack_.back().awaited = value;
    const NodeId producer = loading_.model.values[value].producer;
    if (StateOf(producer) == State::kOnStack) ReportCycle(producer);
    if (StateOf(producer) != State::kWaiting) return;
    if (!early_reader_) {
      early_reader_ = stack_.back().node;
      late_value_ = value;
    }
    Push(producer);
  }

  // "`a` -> `b` -> `a`", in the direction of the data.
  std::string DescribeCycle(NodeId first) const {
    constexpr int kMostShown = 8;
    std::string text;
    int shown = 0;
    const auto& values = loading_.model.values;
    for (const Visit& visit : std::views::reverse(stack_)) {
      text +=
          ++shown > kMostShown ? "... -> " : fmt::format("`{}` -> ", values[visit.awaited].name);
      if (visit.node == first || shown > kMostShown) break;
    }
    return fmt::format("{}`{}`", text, values[stack_.back().awaited].name);
  }

  // The node that closes the cycle is placed first, and all that follows from it stays silent.
  void ReportCycle(NodeId first) {
    const NodeId last = stack_.back().node;
    has_cycle_ = true;
    loading_.model.nodes[last].broken = true;
    loading_.faults.Add(checks::kGraphCycle, last, fmt::to_string(first.index()), [&] {
      return FaultText{fmt::format("these values form a cycle: {}", DescribeCycle(first)),
                       "rewire one of the nodes; to carry state from step to step, use a Loop"};
    });
  }

  void ReportDisorder() {
    loading_.faults.Add(checks::kUnsortedNodes, early_reader_, "", [&] {
      return FaultText{fmt::format("this node reads `{}` before the node that makes it",
                                   loading_.model.values[late_value_].name),
                       "sort the nodes, producers first; `bbc compile` writes them so"};
    });
  }

  Loading& loading_;
  IdRange<NodeId> nodes_;
  std::span<const Capture> captures_;
  std::vector<State> states_;
  std::vector<Visit> stack_;
  NodeId early_reader_;
  ValueId late_value_;
  bool has_cycle_ = false;
};

}  // namespace

std::vector<NodeId> SortNodes(Loading& loading, IdRange<NodeId> nodes,
                              std::span<const Capture> captures) {
  return NodeSorter(loading, nodes, captures).Sort();
}

}  // namespace bbc::core
