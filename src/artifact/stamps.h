#pragma once

#include "artifact/record.h"
#include "compilation/compilation.h"
#include "ir/stamps.h"

namespace bbc::core {

// All that the artifact of a compilation without errors has beyond its types. `earlier` is the
// model's own record, which is empty unless it is an artifact.
Stamps StampsOf(const Compilation& compilation, const ArtifactRecord& earlier);

}  // namespace bbc::core
