#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "dims/env.h"
#include "ir/model.h"
#include "solve/index_uses.h"
#include "types/fact.h"

namespace bbc::core {

// In a function that is called in several ways, what holds at every call.
struct SolvedValue {
  TypeId type = kAnyType;  // Concrete, or the lowest abstract node that covers what is possible.
  const Fact* fact = nullptr;
  bool poisoned = false;   // It follows from an error that was reported: say no more about it.
  bool unreached = false;  // In a dead branch, or in a function that nothing calls.
};

// A condition on input sizes, and the first node that brought it up.
struct SizeCondition {
  Cond condition;
  NodeId node;
};

struct InputDim {
  std::string declared_name;  // As the model or the bindings spell it; empty if anonymous.
  std::string name;           // The identifier that formulas use.
  Dim dim;                    // Its symbol, or the number that it was fixed to.
  ValueId input;              // Where it first appears.
  int axis = 0;
};

// Where a value's lattice type was decided.
struct TypeOrigin {
  ValueId value;    // An input, a weight or a declaration; or the port that `node` constrains.
  NodeId node;      // The node whose rule narrowed it.
  int shared = -1;  // Index in `Solution::shared_origins`.
};

// A type that met another. `origin` is where `has` was decided, and `wanted` is the other side's.
struct TypeConflict {
  NodeId node;       // The node that failed,
  ValueId declared;  // or else the value that is declared otherwise.
  TypeOrigin origin;
  ElementType has = ElementType::kUndefined;
  ElementType wanted = ElementType::kUndefined;
};

// An element of `input` outside these inclusive bounds makes `node` fail.
struct ElementRange {
  ValueId input;
  Dim min;
  Dim max;
  NodeId node;
};

// What the solver found. Dims are simplified by the requirements, except in the inputs' shapes.
struct Solution {
  // What was learned is forgotten again, so conditions can be examined on their own.
  std::unique_ptr<DimEnv> env = std::make_unique<DimEnv>();
  std::unique_ptr<FactTable> facts = std::make_unique<FactTable>();

  IdVector<ValueId, SolvedValue> values;
  IdVector<ValueId, TypeOrigin> type_origins;
  std::vector<InputDim> input_dims;
  std::map<SymbolId, std::int64_t> fixed_symbols;  // Those of the input dims that are numbers.
  // Those that the bindings derive from others. Only the inputs' shapes still have these symbols.
  std::map<SymbolId, Dim> derived_symbols;
  std::vector<Cond> axes_exist;  // That no axis that the bindings write as a formula is negative.
  std::vector<SizeCondition> requirements;  // They hold outside the assumptions too.
  std::vector<SizeCondition> assumptions;
  // The requirements as they read where the assumptions hold. Empty without assumptions.
  std::vector<SizeCondition> assumed_requirements;
  bool believed_shapes = false;  // Some shape is only what the model declares.
  bool narrowed = false;         // Some assumption rules out more than empty inputs.
  // What every run needs of the sizes that data decides, and the node that brings each such size.
  std::vector<SizeCondition> data_requirements;
  std::map<SymbolId, NodeId> data_origins;
  std::deque<IndexUses> index_uses;          // The main graph's come first.
  std::vector<ElementRange> element_ranges;  // Derived from those after solving.
  std::vector<TypeConflict> type_conflicts;

  std::vector<TypeId> shared_types;  // As Problem::shared_types.
  std::vector<std::string> shared_origins;
  // Nodes that left a shape unknown although their operands had theirs, and why.
  std::map<NodeId, std::string_view> first_unknowns;
  std::vector<GraphId> dead_branches;  // Never taken, at any size and from any call.
  // Subgraphs that do not fit these shapes. A guard keeps them from running, or they fail.
  std::set<GraphId> unfit_regions;
  // The results of bodies that a Loop stacks, where it may make no trip.
  std::set<ValueId> items_of_empty_stacks;
  std::set<NodeId> disputed_nodes;       // See RuleContext::Dispute
  std::set<ValueId> tolerated_operands;  // and RuleContext::Tolerate.
  std::set<OpId> unknown_ops;
  // For each way in which a function is called, the type of each of its values: none if it is left
  // out, and `any` if that call never computes it.
  std::map<BodyId, std::set<std::vector<TypeId>>> call_types;
  // Likewise the fact of each, which `values` has only for what all calls share.
  std::map<BodyId, std::set<std::vector<const Fact*>>> call_facts;
};

// A declared dim name, read as a formula of the input dims with the fixed and derived ones filled
// in. Unknown if it is none.
Dim InputFormula(const Solution& solution, std::string_view name);

// Lets formulas name a dim that an artifact has a number for.
void AddGoneDim(Solution& solution, const std::string& name, std::int64_t size);

// "f32[batch, 3]"
std::string DescribeValue(const Lattice& lattice, const Solution& solution, ValueId value);

}  // namespace bbc::core
