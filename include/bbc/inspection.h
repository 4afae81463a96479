#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bbc/bindings.h"
#include "bbc/diagnostic.h"
#include "bbc/types.h"

// What `bbc inspect` and `bbc explain` show, as data.
namespace bbc {

struct SlotUse {
  Slot binding;
  std::size_t nodes = 0;
};

// Each value counts under one heading.
struct ValueCounts {
  std::size_t exact = 0;  // A concrete type, and a shape that follows from the input sizes.
  std::size_t data_dependent = 0;
  std::size_t unknown = 0;
};

// A place where a type or shape first became unknown.
struct UnknownCause {
  Place place;
  std::string reason;
  std::size_t values = 0;  // How many values are unknown because of it.
};

struct Inspection {
  std::vector<SlotUse> slots;
  ValueCounts counts;
  std::vector<UnknownCause> unknowns;
};

// One value in the chain behind a type and shape.
struct ChainLink {
  Value value;
  std::string excerpt;  // The node that makes it, with its operand types; empty if none does.
  std::string reason;
  std::optional<ExportedFrom> from;
  std::vector<std::size_t> causes;  // Positions in the chain.
};

}  // namespace bbc
