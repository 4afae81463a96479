#pragma once

#include <vector>

#include "bbc/planning.h"
#include "check/calls/input_sizes.h"
#include "compilation/compilation.h"
#include "query/memory/buffers.h"

// The main graph as a runtime walks it.
namespace bbc::core {

std::vector<GraphNode> MainNodes(const Model& model, const MemoryLayout& layout);

SizedValue ValueAt(const Compilation& compilation, const MemoryLayout& layout,
                   const InputSizes& sizes, ValueId value);

// What holds the elements of a weight, a constant or a view of one. Empty for any other value.
struct StoredElements {
  const Tensor* tensor = nullptr;
  const Attribute* list = nullptr;  // Of a Constant whose value is no tensor.
  bool is_default = false;          // The caller may pass others.
};
StoredElements StorageOf(const Model& model, const MemoryLayout& layout, ValueId value);

}  // namespace bbc::core
