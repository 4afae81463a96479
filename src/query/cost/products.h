#pragma once

#include <string_view>
#include <vector>

#include "ir/model.h"
#include "solve/solution.h"
#include "types/shape.h"

namespace bbc::core {

struct NodeProducts {
  std::vector<Dims> terms;     // Its multiply-adds are the sum of these products.
  std::string_view uncounted;  // Why there are none, if they could not be counted.
};

// For a node whose op has a ProductKind.
NodeProducts ProductsOf(const Model& model, const Solution& solution, const Node& node);

// The operand or result that the op's schema gives this name. None if it is left out.
ValueId InputNamed(const Model& model, const Node& node, std::string_view port);
ValueId OutputNamed(const Model& model, const Node& node, std::string_view port);

}  // namespace bbc::core
