#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "solve/engine/frame.h"
#include "solve/rule.h"

namespace bbc::core {

// One sweep in dependency order settles most nodes. These are the rest: nodes that wait for a
// type, and the readers of what such a node changes when it runs again.
class Worklist {
 public:
  void Defer(const RuleContext& context);
  // Runs woken nodes, in dependency order, until none is left.
  void Drain(Solver& solver);

 private:
  struct Waiter {
    Frame* frame = nullptr;
    NodeId node;
    bool dead = false;
    bool quiet = false;
  };
  struct GraphIndex {
    std::map<NodeId, std::uint32_t> positions;
    std::multimap<ValueId, std::uint32_t> readers;
  };

  const GraphIndex& IndexOf(const Model& model, GraphId graph);
  void Rerun(Solver& solver, const Waiter& waiter, std::set<std::uint32_t>& positions);

  std::vector<Waiter> waiters_;
  std::map<GraphId, GraphIndex> indexes_;
};

}  // namespace bbc::core
