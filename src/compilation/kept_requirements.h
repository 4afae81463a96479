#pragma once

#include <string>
#include <vector>

#include "bbc/diagnostic.h"

namespace bbc::core {

// Where a simplified model is the same as its source. Its own nodes no longer show all of that.
struct KeptRequirements {
  struct InputAxis {
    std::string name;  // In the conditions.
    std::string input;
    int axis = 0;
  };
  struct Requirement {
    std::string text;
    Place origin;  // In the source.
  };

  std::vector<InputAxis> dims;
  std::vector<Requirement> requirements;
  std::vector<std::string> ranges;  // What the bindings promised the rewrites.
};

}  // namespace bbc::core
