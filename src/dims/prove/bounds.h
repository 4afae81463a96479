#pragma once

#include <cstdint>
#include <optional>

#include "dims/dim.h"
#include "dims/expr/integers.h"
#include "dims/expr/node.h"

// The cheap analyses, computed from the leaves up with what has been learned. They build nothing.
namespace bbc::core {

IntRange RangeOf(Dim dim);
IntRange RangeOf(const Monomial& monomial);
Residue ResidueOf(Dim dim);

// What a quotient by a constant always leaves over, if that is known.
std::optional<std::int64_t> KnownRemainder(const Atom& atom);

}  // namespace bbc::core
