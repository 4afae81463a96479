#pragma once

#include <optional>
#include <vector>

#include "solve/solution.h"
#include "types/contents.h"

namespace bbc::core {

// A size tensor is a small one of integers or bools whose elements all follow from the input sizes.
// Gives those, each a Dim or for bools a Cond; nothing for any other value.
std::optional<std::vector<Element>> SizeElementsOf(const SolvedValue& value);

}  // namespace bbc::core
