#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dims/env.h"
#include "solve/engine/scopes.h"
#include "solve/rule.h"

// What the rules of If, Loop and their like need to solve subgraphs.
namespace bbc::core {

struct RegionOptions {
  Cond guard;            // When the subgraph runs.
  bool scratch = false;  // A step towards a fixpoint: nothing is reported or kept.
  bool probing = false;  // With `scratch`: its failures are kept all the same.
  // If it may run more than once: symbols from this mark on differ from run to run.
  std::optional<std::size_t> repeats_from;
};

struct Region {
  std::vector<Operand> results;
  Scope scope;  // What it requires and assumes, and how it fails, if it runs.

  bool fails() const { return !scope.failures.empty(); }
};

// The subgraph in an attribute. None if a call supplies it, since it is then of another scope.
GraphId RegionOf(RuleContext& context, std::string_view attribute);

// Inputs past the last argument are unknown.
Region SolveRegion(RuleContext& context, GraphId graph, std::span<const Operand> arguments,
                   const RegionOptions& options);

// For an op of which nothing says when its subgraphs run, how often, or on what.
void SolveOpaqueRegions(RuleContext& context);

// Makes what the region assumes the node's own. It comes before any requirement that follows from
// it.
void AssumeOfRegion(RuleContext& context, const Region& region, Cond guard);
// Makes what the region assumes and needs the node's own, for the sizes at which `guard` holds.
void RequireOfRegion(RuleContext& context, Region& region, Cond guard);
// Records a requirement of a node in a region, where it is about input sizes alone.
void RequireFor(RuleContext& context, NodeId node, Cond condition);

// For sizes that differ from one run of a region to the next.
std::size_t SymbolMark(const RuleContext& context);
Dim VaryingSize(RuleContext& context, std::string_view name, Dim max = {});
// The fact without what depends on symbols from `mark` on.
const Fact* ForgetFrom(RuleContext& context, const Fact* fact, std::size_t mark);
bool DependsOn(Dim dim, std::size_t mark);

// Whether `claim` can be proven where `guard` holds.
bool HoldsUnder(RuleContext& context, Cond guard, absl::FunctionRef<Cond()> claim);
const Fact* JoinFacts(RuleContext& context, const Fact* a, const Fact* b);
TypeVar NewType(RuleContext& context, const TypeSet& types);
// False on a conflict.
bool EquateTypes(RuleContext& context, TypeVar a, TypeVar b);
// Whether a fixpoint must be given up for lack of budget.
bool OverBudget(RuleContext& context);
// Whether no failure at these sizes would be reported.
bool IsQuiet(const RuleContext& context);
// Records that a Loop may stack this result of its body no times.
void NoteEmptyStack(RuleContext& context, ValueId item);
void RemarkBranchFolded(const RuleContext& context, bool condition);

}  // namespace bbc::core
