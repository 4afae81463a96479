#pragma once

#include <vector>

#include "bbc/inspection.h"
#include "compilation/compilation.h"
#include "ir/model.h"

namespace bbc::core {

// What `bbc explain` prints: the value, and then the causes of its type and shape, nearest first.
std::vector<ChainLink> ExplainValue(const Compilation& compilation, ValueId value);

}  // namespace bbc::core
