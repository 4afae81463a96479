#pragma once

#include "bbc/inspection.h"
#include "compilation/compilation.h"
#include "compilation/size_search.h"

namespace bbc::core {

// As Inspection describes them.
NamedSizes SampleSizes(const Compilation& compilation);
ShapeProfile ProfileOf(const Compilation& compilation);

}  // namespace bbc::core
