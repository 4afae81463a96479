#pragma once

#include <optional>

#include "solve/rule.h"

namespace bbc::core {

// Warns, checks the node's subgraphs, and gives its outputs their declared types.
void SolveUnknownOp(RuleContext& context);
// The same for an op whose version is past the one that its rule was written for.
void SolveOpNewerThanRule(RuleContext& context);
// The same at an opset that bbc does not know, where the op may take anything: its results get the
// types that its newest known version would give, if the node still fits that version.
void SolveOpPastCatalogue(RuleContext& context);
// Runs `rule` on nodes that use no more than `known` has, and treats others as newer than it.
Rule WithinSchema(std::optional<Schema> known, Rule rule);

}  // namespace bbc::core
