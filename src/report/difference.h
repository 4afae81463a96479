#pragma once

#include <string>

#include "bbc/diff.h"

namespace bbc::core {

std::string DifferenceAsText(const Difference& difference);
std::string DifferenceAsJson(const Difference& difference);

}  // namespace bbc::core
