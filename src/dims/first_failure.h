#pragma once

#include "dims/dim.h"

namespace bbc::core {

// For bounds that are linear in a symbol, joined by `and`: the value of the symbol at which, as it
// rises, the first of them fails. Parts of another form are passed over, so this is a guess that
// needs a proof. Unknown if no part bounds the symbol.
Dim FirstFailure(Cond condition, Dim symbol);

}  // namespace bbc::core
