#pragma once

#include "base/id.h"
#include "compilation/compilation.h"

namespace bbc::core {

// The values whose derived shapes a runtime must not see, since it would then refuse the model or
// compute otherwise.
IdVector<ValueId, bool> ValuesToWithhold(const Compilation& compilation);

}  // namespace bbc::core
