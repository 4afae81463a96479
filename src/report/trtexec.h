#pragma once

#include <string>

#include "bbc/inspection.h"

namespace bbc::core {

std::string ProfileAsTrtexecFlags(const ShapeProfile& profile);

}  // namespace bbc::core
