#pragma once

#include <string_view>
#include <vector>

#include "diag/check.h"

namespace bbc::core {

// Every check, sorted by name.
std::vector<const Check*> AllChecks();
const Check* FindCheck(std::string_view name);

}  // namespace bbc::core
