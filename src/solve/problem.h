#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/model.h"
#include "solve/rule.h"

namespace bbc::core {

// One unknown that many nodes share, such as a port of a slot.
struct SharedType {
  TypeSet types;
  std::string origin;  // Completes "it comes from ...".
};

// What the bindings say of an input, in place of its declaration.
struct InputOverride {
  TypeSet types;
  std::optional<std::vector<DeclaredDim>> shape;
  std::vector<int> formula_axes;  // Their names are formulas of the other dims, if they read so.
  bool replaces_shape = false;    // It does more than name dims, so declared shapes are stale.
};

// Which sizes a rule may assume away.
enum class Assuming : std::uint8_t { kNothing, kNonEmptyInputs, kAnything };

// What the earlier passes hand the solver, beside the model.
struct Problem {
  std::vector<SharedType> shared_types;

  // Rules for single nodes, which take the place of their op's rule. Each gets the rule that it
  // displaces, which may be empty. `node_rules` is empty, or has an entry for every node.
  using NodeRule = std::function<void(RuleContext&, const Rule& op_rule)>;
  using NodeRuleId = Id<struct NodeRuleTag>;
  IdVector<NodeRuleId, NodeRule> rules;
  IdVector<NodeId, NodeRuleId> node_rules;

  // For the output of a value-preserving op, the first value of its chain; none for the others.
  IdVector<ValueId, ValueId> same_as;

  // Inputs of the main graph, or, without one, of the functions that nothing calls.
  std::map<ValueId, InputOverride> inputs;
  // By the name of the symbol or by the model's own spelling.
  std::map<std::string, std::int64_t, std::less<>> fixed_dims;
  // Likewise, formulas of other input dims.
  std::map<std::string, std::string, std::less<>> derived_dims;
  // If the model is an artifact: the dims that are gone from it, which formulas may still name.
  std::map<std::string, std::int64_t> gone_dims;
  // To ask what some data would do: inputs whose elements all have one value. Sizes are then taken
  // to be small enough for int32, so the answer holds for such sizes only.
  std::map<ValueId, Element> filled_inputs;
  Assuming assuming = Assuming::kAnything;
  // Of the results of an op that has no rule, and of inputs that have a default.
  bool believes_declared_shapes = true;
  // If the model is an artifact: the dims whose names bbc made, and not the model's author.
  std::set<std::string, std::less<>> renamed_dims;
};

}  // namespace bbc::core
