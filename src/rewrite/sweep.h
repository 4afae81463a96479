#pragma once

#include "ir/draft.h"
#include "rewrite/rewrite.h"

namespace bbc::core::rewrite {

// Offers each node to the patterns, producers first, and applies the patches at once. The nodes
// that a patch brings are offered too.
void Sweep(Rewritten& rewritten, const Solution& solution, const RewriteHost& host);

}  // namespace bbc::core::rewrite
