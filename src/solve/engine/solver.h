#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solve/engine/budget.h"
#include "solve/engine/calls.h"
#include "solve/engine/frame.h"
#include "solve/engine/node_memo.h"
#include "solve/engine/scopes.h"
#include "solve/engine/type_vars.h"
#include "solve/engine/worklist.h"
#include "solve/solve.h"

namespace bbc::core {

// A type that a port takes if nothing else settles it: a variable's, or else a leaf.
struct TypeDefault {
  TypeVar var;
  TypeVar like;
  TypeId leaf;
  NodeId node;
};

// Runs nodes. Built-in rules reach its state only through RuleContext and regions.h.
class Solver {
 public:
  Solver(const SolveInput& input, Findings& findings, const Remarks& remarks);

  // Every value starts unknown.
  Frame& NewFrame(BodyId body);
  // The graph's inputs must have been set.
  void SolveGraph(Frame& frame, GraphId graph);
  void SolveNode(Frame& frame, NodeId node);

  TypeVar TypeOf(Frame& frame, ValueId value);
  const TypeSet& TypesOf(const Frame& frame, ValueId value) const;
  const Contents& ContentsOf(TensorId tensor);
  // Warns, once, that the budget ran out.
  void ReportCutShort(NodeId node);

  // Remarks about scratch work would be noise.
  template <typename BuildArgs>
  void Remark(const RemarkName& name, NodeId node, const BuildArgs& build_args) const {
    if (remarks_.wanted() && !scopes.current().quiet) Deliver(name, node, build_args());
  }

  const Model& model;
  const Lattice& lattice;
  const RuleRegistry& rules;
  const Problem& problem;
  Findings& findings;

  Solution solution;
  TypeVars types;
  Scopes scopes;
  Budget budget;
  Calls calls;
  Worklist worklist;
  std::deque<Frame> frames;
  std::vector<TypeVar> shared_types;
  std::vector<TypeDefault> defaults;
  // Symbols that stand for another size in each call or iteration. By index.
  std::vector<bool> varying_symbols;
  struct BranchUse {
    bool taken = false;    // It was met under a condition that can hold,
    bool skipped = false;  // and under one that cannot.
    bool solved = false;
  };
  IdVector<GraphId, BranchUse> branches;
  // What a subgraph's shapes rest on. Later nodes may require the opposite.
  std::vector<std::pair<GraphId, Cond>> region_premises;

 private:
  // True if the node repeats an earlier one, and no shape became unknown at it.
  bool RunRule(RuleContext& context);
  void ResetOutputs(RuleContext& context, bool poisoned);
  void NoteUnknownOutput(const RuleContext& context);
  void RemarkOnContents(const RuleContext& context) const;
  void Deliver(const RemarkName& name, NodeId node, RemarkArgs args) const;

  const Remarks& remarks_;
  IdVector<OpId, Rule> op_rules_;
  IdVector<OpId, bool> repeatable_;
  NodeMemo memo_;
  const Fact* plain_fact_;
  absl::flat_hash_map<TensorId, const Fact*> read_tensors_;
  bool cut_short_ = false;
};

// Marks the symbols from `first` on as varying.
void MarkVarying(Solver& solver, std::size_t first);

}  // namespace bbc::core
