#pragma once

#include <vector>

#include "rules/signature/match.h"
#include "rules/signature/signature.h"
#include "solve/rule.h"

namespace bbc::core {

// The rule that gives a node to the first candidate which fits it: `previous`, unless that is
// empty, and then each signature. Where types or sizes leave the choice open, it claims only what
// holds for every candidate that may be the one.
Rule Overloads(Rule previous, std::vector<Signature> signatures, SignatureAuthor author);

// The same choice, between `previous` and one rule that is no signature.
Rule Widened(Rule previous, Rule added);

}  // namespace bbc::core
