#pragma once

#include <map>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"

namespace bbc::core {

// Gives diagnostics the levels that the bindings ask for, and drops those that are off. An error
// that would leave the artifact false or broken stays one, with a note that says so.
void ApplyLevels(const std::map<std::string, Level>& levels, std::vector<Diagnostic>& diagnostics);

}  // namespace bbc::core
