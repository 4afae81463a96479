#pragma once

#include "compilation/compilation.h"
#include "diag/findings.h"

namespace bbc::core {

// An input that the model leaves untyped must get its type from the bindings.
void CheckInputsAreTyped(const Compilation& compilation, Findings& findings);

// The initializer that is an input's default must fit the input.
void CheckDefaults(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
