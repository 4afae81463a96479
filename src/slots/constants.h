#pragma once

#include <vector>

#include "compilation/compilation.h"

namespace bbc::core {

// A Backend's Constant that was solved to another type than its data has.
struct RetypedConstant {
  NodeId node;
  TensorId tensor;
  TypeId type;  // Concrete.
  int binding = kNoBinding;
};
std::vector<RetypedConstant> RetypedConstants(const Compilation& compilation);

// Reports those whose data the new type cannot hold.
void CheckConstantsFit(const Compilation& compilation, Findings& findings);

}  // namespace bbc::core
