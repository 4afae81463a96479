#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "ir/model.h"

namespace bbc::core {

// Finds the values of one model by name, as TypedModel::FindValue says. Filled once that pays.
class ValueIndex {
 public:
  ValueId Find(const Model& model, std::string_view name, std::string_view function);

 private:
  using ByName = absl::flat_hash_map<std::pair<std::string_view, std::string_view>, ValueId>;
  static ByName Build(const Model& model);

  std::size_t visited_ = 0;
  ByName values_;  // By function and name.
};

}  // namespace bbc::core
