#pragma once

#include "artifact/record.h"
#include "compilation/compilation.h"
#include "ir/plan.h"

namespace bbc::core {

// For a compilation without errors. `earlier` is the model's own record, which is empty unless it
// is an artifact.
Plan PlanArtifact(const Compilation& compilation, const ArtifactRecord& earlier);

}  // namespace bbc::core
