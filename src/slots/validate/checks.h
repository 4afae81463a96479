#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"
#include "diag/remarks.h"

namespace bbc::core {

// Unbound slots, dependencies, unused bindings, and names that the binding table cannot hold.
void CheckBindings(const Compilation& compilation, Findings& findings, const Remarks& remarks);

// Strict mode: one error for each cause of values that a runtime would see with abstract types.
void CheckTypesAreConcrete(const Compilation& compilation, Findings& findings);

// A hand-built Recv must give the type of the value that it says was sent.
void CheckReceivedTypes(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
