#pragma once

#include <cstdint>

#include "bbc/planning.h"
#include "check/calls/input_sizes.h"
#include "compilation/compilation.h"
#include "diag/findings.h"
#include "query/memory/buffers.h"

namespace bbc::core {

// At `sizes` or, if that is null, for every size in the bound ranges. The plan's diagnostics go to
// `findings`; after an error, it is empty.
ArenaPlan PlanArenaOf(const Compilation& compilation, const MemoryLayout& layout,
                      const InputSizes* sizes, std::uint64_t alignment, Findings& findings);

}  // namespace bbc::core
