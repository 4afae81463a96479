#pragma once

#include "dims/dim.h"
#include "dims/expr/node.h"

namespace bbc::core {

// For a comparison that its range leaves open, or a junction whose parts are each undecided.
Truth Decide(const CondNode& condition);

}  // namespace bbc::core
