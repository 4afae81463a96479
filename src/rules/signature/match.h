#pragma once

#include "rules/signature/signature.h"
#include "rules/signature/size_values.h"
#include "solve/rule.h"

namespace bbc::core {

// Types a node by one signature, or fails it.
void ApplySignature(const Signature& signature, SignatureAuthor author, RuleContext& context);

}  // namespace bbc::core
