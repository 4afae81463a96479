#pragma once

#include <span>
#include <string_view>

#include "rewrite/site.h"

// docs/simplify.md lists the patterns.
namespace bbc::core::rewrite {

struct Pattern {
  std::string_view name;
  std::string_view ops;  // Each between spaces. Empty: it looks at every node.
  Outcome (*match)(const Site&);
};

// In the order in which they are tried.
std::span<const Pattern> AllPatterns();

// patterns/constants.cc
Outcome ConstantAsWeight(const Site& site);
Outcome KnownValue(const Site& site);
Outcome FoldConstants(const Site& site);

// patterns/no_ops.cc
Outcome SameShapeNoOp(const Site& site);
Outcome CastNoOp(const Site& site);
Outcome DropoutNoOp(const Site& site);
Outcome SliceNoOp(const Site& site);
Outcome PadNoOp(const Site& site);
Outcome GatherNoOp(const Site& site);
Outcome SingleOperandNoOp(const Site& site);
Outcome NeutralOperand(const Site& site);
Outcome KnownChoice(const Site& site);

// patterns/chains.cc
Outcome ViewChain(const Site& site);
Outcome TransposeChain(const Site& site);
Outcome TransposeBetweenViews(const Site& site);
Outcome CastChain(const Site& site);
Outcome SliceChain(const Site& site);
Outcome ConcatChain(const Site& site);
Outcome Negations(const Site& site);
Outcome ImplicitBroadcast(const Site& site);

// patterns/targets.cc
Outcome ReshapeTarget(const Site& site);
Outcome ExpandTarget(const Site& site);
Outcome SliceToEnd(const Site& site);

// patterns/sharing.cc
Outcome RepeatedNode(const Site& site);
Outcome RepeatedSize(const Site& site);
Outcome CheaperSize(const Site& site);

// patterns/fusions.cc
Outcome ScaleIntoWeights(const Site& site);
Outcome MatMulAddIntoGemm(const Site& site);
Outcome TransposeIntoGemm(const Site& site);
Outcome PadIntoConv(const Site& site);

// patterns/branches.cc
Outcome KnownBranch(const Site& site);

}  // namespace bbc::core::rewrite
