#pragma once

#include "check/target/target_report.h"

namespace bbc::core {

// For a target that does not broadcast: the operands of an elementwise op must each have one
// element, or else one shape.
void CheckNoBroadcast(const Compilation& compilation, NodeId node, TargetReport& report);

}  // namespace bbc::core
