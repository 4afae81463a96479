#pragma once

#include <vector>

#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

// ONNX Runtime inlines an If whose condition it has folded, and sees only in its next pass what the
// branch reads. If it folds a Shape meanwhile, it deletes what seems to have no other reader. These
// are the values that it may so lose, and those conditions.
std::vector<ValueId> LostToFoldedBranches(const Model& model, const Solution& solution);

}  // namespace bbc::core
