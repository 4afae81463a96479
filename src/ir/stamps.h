#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/model.h"

namespace bbc::core {

// What an artifact has beyond the model and its types.
struct Stamps {
  // Model metadata, written after the entries that are kept.
  std::vector<std::pair<std::string, std::string>> metadata;
  // The model's own entries with these keys are dropped. One that ends in a dot is a prefix.
  std::vector<std::string> replaced_keys;
  // Constant nodes whose `value` is converted to another element type.
  std::map<NodeId, ElementType> converted_constants;
  // Values that get their type's denotation. In a model without shapes, all do.
  std::vector<ValueId> denoted;
};

}  // namespace bbc::core
