#pragma once

#include "compilation/compilation.h"

namespace bbc::core {

// Where a shape is unknown for lack of numbers, no requirement speaks for the nodes after it. This
// solves the model at the ends of the bound ranges, and reports how it fails there.
void CheckEndsOfRanges(Compilation& compilation, Findings& findings);

}  // namespace bbc::core
