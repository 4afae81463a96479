#pragma once

#include "bindings/spec.h"
#include "diag/findings.h"
#include "solve/registry.h"
#include "types/lattice.h"

namespace bbc::core {

// Patches the registry with the spec's `ops`. Call it after ValidateSpec has filled the lattice.
void AddSpecRules(const Spec& spec, const Lattice& lattice, RuleRegistry& registry,
                  Findings& findings);

}  // namespace bbc::core
