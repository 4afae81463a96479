#pragma once

#include <vector>

#include "compilation/compilation.h"

namespace bbc::core {

// Follows each use of indices back to the model's integer inputs, as far as every element of an
// input surely arrives there. The dims are those of `compilation.solution`.
std::vector<ElementRange> DeriveElementRanges(const Compilation& compilation);

const ElementRange* FindElementRange(const Solution& solution, ValueId input);
// The spec's entry for an input of the main graph, if it promises a range of elements.
const InputSpec* FindElementPromise(const Compilation& compilation, ValueId input);

}  // namespace bbc::core
