#pragma once

#include <cstdint>

#include "bbc/planning.h"
#include "bbc/typed_model.h"
#include "check/calls/input_sizes.h"
#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"

namespace bbc::core {

// At `sizes` or, if that is null, for the bound ranges. Where `log` has errors, the plan has those.
// A null `log` ran out of memory.
ArenaPlan MakePlan(ModelState* state, const DiagnosticLog* log, const InputSizes* sizes,
                   std::uint64_t alignment);

// The plan for the bound ranges or, with warnings that say why there is none, that of `sample`.
ArenaPlan WidestPlan(const TypedModel& model, const SizedModel& sample);

}  // namespace bbc::core
