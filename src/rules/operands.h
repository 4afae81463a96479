#pragma once

// The kit with which rules of every family read and check a node. Checks pass on what is unknown,
// and on an input that the node omits.

#include "rules/operands/attributes.h"  // IWYU pragma: export
#include "rules/operands/axes.h"        // IWYU pragma: export
#include "rules/operands/dims.h"        // IWYU pragma: export
#include "rules/operands/elements.h"    // IWYU pragma: export
#include "rules/operands/evident.h"     // IWYU pragma: export
#include "rules/operands/shapes.h"      // IWYU pragma: export
