#pragma once

#include <string_view>

#include "bbc/diagnostic.h"

namespace bbc::core {

// One entry of the catalogue: a kind of diagnostic. Entries live in diag/checks, by area.
struct Check {
  std::string_view name;  // Released names never change.
  Level level;
  std::string_view summary;      // One line.
  std::string_view explanation;  // What it means and what to do, in a few sentences.
};

}  // namespace bbc::core
