#pragma once

#include "diag/findings.h"
#include "diag/remarks.h"
#include "passes/compilation.h"

namespace bbc::core {

// Unbound slots, dependencies, unused bindings, and names that the binding table cannot hold.
void CheckBindings(const Compilation& compilation, Findings& findings, const Remarks& remarks);

// Warns of an entry under `ops` that fits no node and seems meant for an op without a rule. Other
// unused entries pass, as one spec may serve many models.
void CheckOpEntries(const Compilation& compilation, Findings& findings);

// Strict mode: one error for each cause of values that a runtime would see with abstract types.
void CheckTypesAreConcrete(const Compilation& compilation, Findings& findings);

// A hand-built Recv must give the type of the value that it says was sent.
void CheckReceivedTypes(const Compilation& compilation, Findings& findings);

// An input that the model leaves untyped must get its type from the bindings.
void CheckInputsAreTyped(const Compilation& compilation, Findings& findings);

// The initializer that is an input's default must fit the input.
void CheckDefaults(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
