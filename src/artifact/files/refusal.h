#pragma once

#include <string>

namespace bbc::core {

// Thrown where writing would lose something, or cannot give what was asked for.
struct WriteRefusal {
  std::string reason;  // Follows "cannot write `PATH`: ".
  std::string help;
};

}  // namespace bbc::core
