#pragma once

#include <string>
#include <vector>

#include "diag/check.h"
#include "ir/model.h"

namespace bbc::core {

// Why a node cannot run. Thrown by rules and caught by the solver, which adds the place, the node
// with its operand types, and where the operands came from.
struct Failure {
  const Check* check = nullptr;
  std::string message;  // Shows the offending sizes, and no names: the excerpt has those.
  std::string help;     // What to do. If empty, the check's explanation is used.
  std::vector<std::string> notes;

  // The sides of a type conflict, to be traced to their origins. A side need not be a value.
  struct Side {
    ValueId value;
    TypeVar type;
  };
  std::vector<Side> sides;
  // The sizes at fault, to be traced likewise. Without any, whole shapes are.
  std::vector<Dim> sizes;
  bool only_when_run = false;  // Although runtimes find others of its check when they load.
};

}  // namespace bbc::core
