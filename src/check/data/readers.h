#pragma once

#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/model.h"

namespace bbc::core {

// Who reads each value. It is filled on first use, so a check that finds no suspect pays nothing.
class ValueReaders {
 public:
  struct Use {
    NodeId node;  // None: the value is a result of its graph.
    int input = 0;
  };

  explicit ValueReaders(const Model& model) : model_(model) {}

  const absl::InlinedVector<Use, 2>& Of(ValueId value);
  // The nearest uses of its elements, past nodes that only move or convert them.
  std::vector<Use> OfElements(ValueId value);

 private:
  const Model& model_;
  IdVector<ValueId, absl::InlinedVector<Use, 2>> uses_;
};

}  // namespace bbc::core
