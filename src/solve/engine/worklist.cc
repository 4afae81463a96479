#include "solve/engine/worklist.h"

#include "diag/remark_names.h"
#include "solve/engine/solver.h"

namespace bbc::core {

void Worklist::Defer(const RuleContext& context) {
  Solver& solver = context.solver();
  const auto waiter = static_cast<std::uint32_t>(waiters_.size());
  waiters_.push_back({.frame = &context.frame(),
                      .node = context.node_id(),
                      .dead = solver.scopes.current().dead,
                      .quiet = solver.scopes.current().quiet});
  for (const auto values : {context.node().inputs, context.node().outputs}) {
    for (const ValueId value : values) {
      if (!value || solver.TypesOf(context.frame(), value).only()) continue;
      solver.types.Watch(solver.TypeOf(context.frame(), value), waiter);
    }
  }
  solver.Remark(remarks::kDeferred, context.node_id(), [] { return RemarkArgs(); });
}

void Worklist::Drain(Solver& solver) {
  for (auto woken = solver.types.TakeWoken(); !woken.empty(); woken = solver.types.TakeWoken()) {
    // Nodes of one graph in one frame run together, so that each runs once.
    std::vector<std::pair<Waiter, std::set<std::uint32_t>>> batches;
    std::map<std::pair<const Frame*, GraphId>, std::size_t> batch_of;
    for (const std::uint32_t index : woken) {
      const Waiter waiter = std::exchange(waiters_[index], {});
      if (waiter.frame == nullptr) continue;
      const GraphId graph = solver.model.nodes[waiter.node].graph;
      const auto [batch, added] = batch_of.try_emplace({waiter.frame, graph}, batches.size());
      if (added) batches.push_back({waiter, {}});
      batches[batch->second].second.insert(IndexOf(solver.model, graph).positions.at(waiter.node));
    }
    for (auto& [waiter, positions] : batches) Rerun(solver, waiter, positions);
  }
}

void Worklist::Rerun(Solver& solver, const Waiter& waiter, std::set<std::uint32_t>& positions) {
  Frame& frame = *waiter.frame;
  const GraphId graph = solver.model.nodes[waiter.node].graph;
  const GraphIndex& index = IndexOf(solver.model, graph);
  // The conditions that led into a subgraph or a call are gone: what it requires now is dropped.
  const bool nested = frame.call || solver.model.graphs[graph].owner || waiter.quiet;
  if (nested) solver.scopes.Enter(Cond(!waiter.dead)).quiet = waiter.quiet;
  while (!positions.empty()) {
    const NodeId node =
        solver.model.graphs[graph].nodes[positions.extract(positions.begin()).value()];
    std::vector<std::pair<ValueId, const Fact*>> before;
    bool failed = false;
    for (const ValueId output : solver.model.nodes[node].outputs) {
      if (!output) continue;
      before.emplace_back(output, frame[output].fact);
      failed |= frame[output].poisoned;
    }
    if (failed) continue;
    solver.solution.first_unknowns.erase(node);
    solver.SolveNode(frame, node);
    for (const auto& [output, fact] : before) {
      if (frame[output].fact == fact) continue;
      const auto [first, last] = index.readers.equal_range(output);
      for (auto reader = first; reader != last; ++reader) positions.insert(reader->second);
    }
  }
  if (nested) solver.scopes.Leave();
}

const Worklist::GraphIndex& Worklist::IndexOf(const Model& model, GraphId graph) {
  const auto [entry, added] = indexes_.try_emplace(graph);
  GraphIndex& index = entry->second;
  if (!added) return index;
  std::uint32_t position = 0;
  for (const NodeId node : model.graphs[graph].nodes) {
    for (const ValueId input : model.nodes[node].inputs) index.readers.emplace(input, position);
    index.positions.emplace(node, position++);
  }
  return index;
}

}  // namespace bbc::core
