#pragma once

#include <vector>

#include "bbc/diff.h"
#include "compilation/compilation.h"

namespace bbc::core {

// What a runtime must have: the IR version, the opsets, and the releases of ONNX Runtime. None is
// breaking, since only a target says which runtime callers use, and that makes it an error.
std::vector<Change> VersionChanges(const Compilation& before, const Compilation& after);

}  // namespace bbc::core
