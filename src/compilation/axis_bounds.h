#pragma once

#include "bindings/spec.h"
#include "diag/findings.h"
#include "ir/model.h"

namespace bbc::core {

// Moves the sizes that shapes under `inputs` give their dims, as in `f32[1..8, n=past + 1]`, to
// `dims`, whose own entries win. An axis with no name binds the model's dim. Tells whether there
// were any.
bool MoveAxisBoundsToDims(const Model& model, Spec& spec, Findings& findings);

}  // namespace bbc::core
