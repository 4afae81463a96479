#pragma once

#include <vector>

#include "bbc/diff.h"
#include "compilation/compilation.h"

namespace bbc::core {

// The inputs, the requirements, the outputs, and then what a runtime must have.
std::vector<Change> ChangesBetween(const Compilation& before, const Compilation& after);

}  // namespace bbc::core
