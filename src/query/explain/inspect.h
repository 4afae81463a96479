#pragma once

#include "bbc/inspection.h"
#include "compilation/compilation.h"

namespace bbc::core {

// The part of `bbc inspect` that a loaded artifact cannot give.
Inspection InspectCompilation(const Compilation& compilation);

}  // namespace bbc::core
