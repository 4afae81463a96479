#pragma once

#include <string>

#include "base/json.h"
#include "bbc/simplification.h"

namespace bbc::core {

// Lines of a model's summary.
std::string SimplificationAsText(const Simplification& done);

Json SimplificationJson(const Simplification& done);

}  // namespace bbc::core
