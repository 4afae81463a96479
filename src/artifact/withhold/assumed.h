#pragma once

#include <vector>

#include "compilation/compilation.h"

namespace bbc::core {

// The values whose shapes would mislead a runtime at sizes outside the assumptions. It folds by
// ranks and numbers, and takes two dims of one name as equal. It evaluates no formula.
std::vector<ValueId> MisleadingOutsideAssumptions(const Compilation& compilation);

}  // namespace bbc::core
