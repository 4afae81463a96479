#pragma once

#include <string>

#include "compilation/compilation.h"

namespace bbc::core {

// What `bbc init` prints: the compilation's own spec, with an entry added for each slot, input dim
// and unknown op that it lacks. The passes must have run; they may have found errors.
std::string StarterSpec(const Compilation& compilation);

}  // namespace bbc::core
