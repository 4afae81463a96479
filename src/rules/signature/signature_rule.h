#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "solve/rule.h"

namespace bbc::core {

// The lattice ids that each type variable of a signature may take.
using TypeBounds = std::map<std::string, std::vector<std::string>>;

// A built-in rule in the notation of spec.json's `ops`, such as "(T[..., k], T[k, n]) -> T[...,
// n]". Several signatures are overloads. A mistake in one throws std::invalid_argument.
Rule SignatureRule(std::initializer_list<std::string_view> signatures,
                   const TypeBounds& where = {});

}  // namespace bbc::core
