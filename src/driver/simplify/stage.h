#pragma once

#include "diag/findings.h"
#include "diag/remarks.h"
#include "driver/api/model_state.h"

namespace bbc::core {

// Replaces a compiled model that has no error by its simplified one, and checks the targets on
// that.
void SimplifyModel(ModelState& state, Findings& findings, const Remarks& remarks);

}  // namespace bbc::core
