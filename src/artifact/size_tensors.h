#pragma once

#include "artifact/record.h"
#include "ir/model.h"
#include "solve/solution.h"

// The contents of size tensors, to and from an artifact's record.
namespace bbc::core {

ArtifactRecord::SizeTensors RecordSizeTensors(const Model& model, const Solution& solution);

// `solution` has its types and shapes. What does not fit them is left out, which is safe: such a
// value is then computed as any other.
void RestoreSizeTensors(const ArtifactRecord::SizeTensors& recorded, const Model& model,
                        Solution& solution);

}  // namespace bbc::core
