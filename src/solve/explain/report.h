#pragma once

#include <string>

#include "solve/engine/scopes.h"
#include "solve/rule.h"

// Turns a rule's failure into a diagnostic, and decides whether it counts.
namespace bbc::core {

void ReportFailure(RuleContext& context, const Failure& failure);
// An error if the current scope always runs; otherwise the scope holds it.
void ReportHeld(Solver& solver, HeldFailure failure);

// With the node's operand types, and the calls that lead to it.
Diagnostic DiagnosticInFrame(const RuleContext& context, std::string message, std::string help);

}  // namespace bbc::core
