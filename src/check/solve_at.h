#pragma once

#include <optional>

#include "compilation/compilation.h"

namespace bbc::core {

using FixedDims = decltype(Problem::fixed_dims);

struct Solved {
  Solution solution;
  std::optional<Solution> unassuming;  // As in Compilation.
  Findings findings;
};

// One run of the solver, with `sizes` in place of the compilation's fixed dims.
Solved SolveAt(Compilation& compilation, FixedDims sizes, Assuming assuming,
               const Remarks& remarks = {});

// The sharpest solution whose errors and requirements rest on no assumption. An error may still
// leave empty inputs aside.
Solved SolveForVerdict(Compilation& compilation, const FixedDims& sizes,
                       const Remarks& remarks = {});

}  // namespace bbc::core
