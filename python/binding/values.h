#pragma once

#include <string_view>
#include <vector>

#include "bbc/bbc.h"

namespace bbc::python {

std::vector<Value> AllValues(const Result& result);
// Throws KeyError.
Value ValueNamed(const Result& result, std::string_view name, std::string_view function);

}  // namespace bbc::python
