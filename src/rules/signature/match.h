#pragma once

#include <cstdint>

#include "rules/signature/signature.h"
#include "solve/rule.h"

namespace bbc::core {

// What becomes of a `$` whose operand is not known at compile time.
enum class UnreadSize : std::uint8_t { kUnknown, kError };

// Types a node by one signature, or fails it.
void ApplySignature(const Signature& signature, UnreadSize unread, RuleContext& context);

}  // namespace bbc::core
