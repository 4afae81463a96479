#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "bbc/planning.h"

namespace bbc::core {

struct PlottedBuffer {
  std::string name;
  std::string type;
  std::string op;  // Empty for an input.
  std::size_t first_step = 0;
  std::size_t last_step = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

// Each buffer as a box, with time across and the offset upward. It has no script and no link.
std::string ArenaAsSvg(const ArenaPlan& plan, std::vector<PlottedBuffer> buffers);

}  // namespace bbc::core
