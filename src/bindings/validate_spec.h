#pragma once

#include "bindings/spec.h"
#include "diag/findings.h"
#include "types/lattice.h"

namespace bbc::core {

// Registers the spec's types, and checks all that needs neither a model nor the op rules. It
// serves specs that were built in code too.
void ValidateSpec(const Spec& spec, Lattice& lattice, Findings& findings);

}  // namespace bbc::core
