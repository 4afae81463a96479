#pragma once

#include "compilation/compilation.h"
#include "rewrite/rewrite.h"

namespace bbc::core {

// What the model's file, its bindings and its target allow the rewrites. It points into
// `compilation`, and its conditions are of `solution`.
RewriteHost HostFor(const Compilation& compilation, const Solution& solution);

}  // namespace bbc::core
