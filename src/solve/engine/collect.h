#pragma once

#include "solve/engine/solver.h"

namespace bbc::core {

// Joins the frames, prunes the conditions, and leaves the outermost scope.
Solution CollectSolution(Solver& solver);

}  // namespace bbc::core
