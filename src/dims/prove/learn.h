#pragma once

#include "dims/dim.h"

namespace bbc::core {

// DimEnv::Learn, for the DimEnv that the condition belongs to.
void LearnCondition(Cond condition);

}  // namespace bbc::core
