#pragma once

#include "artifact/record.h"
#include "diag/findings.h"
#include "ir/model.h"
#include "solve/solution.h"
#include "types/lattice.h"

namespace bbc::core {

// Reads back the types, input dims and conditions that were written to an artifact. A record that
// does not fit the model is reported.
Solution RestoreSolution(const Model& model, const Lattice& lattice, const ArtifactRecord& record,
                         Findings& findings);

}  // namespace bbc::core
