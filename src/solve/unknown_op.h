#pragma once

#include <optional>

#include "solve/rule.h"

namespace bbc::core {

// Warns, checks the node's subgraphs, and gives its outputs their declared types.
void SolveUnknownOp(RuleContext& context);
// The same for an op whose version is past `known`, the one that `rule` was written for.
Rule NewerThanRule(std::optional<Schema> known, Rule rule);
// The same at an opset that bbc does not know, where the op may take anything: its results get the
// types that its newest known version would give, if the node still fits that version.
Rule PastCatalogue(Rule rule);
// Runs `rule` on nodes that use no more than `known` has, and treats others as newer than it.
Rule WithinSchema(std::optional<Schema> known, Rule rule);

}  // namespace bbc::core
