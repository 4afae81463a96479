#pragma once

#include "artifact/record.h"
#include "artifact/shape_text.h"
#include "diag/findings.h"
#include "ir/model.h"
#include "solve/solution.h"
#include "types/lattice.h"

namespace bbc::core {

// Makes an artifact's declarations say what bbc derived: withheld shapes, and no rank that only
// the original model claimed. The model then points into `storage`.
void RestoreDeclarations(const ArtifactRecord& record, Model& model, DeclarationStorage& storage,
                         Findings& findings);

// Reads back the types, input dims and conditions that were written to an artifact. A record that
// does not fit the model is reported.
Solution RestoreSolution(const Model& model, const Lattice& lattice, const ArtifactRecord& record,
                         Findings& findings);

}  // namespace bbc::core
