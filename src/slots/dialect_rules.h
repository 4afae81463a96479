#pragma once

#include "solve/registry.h"

namespace bbc::core {

// The rules of the bytesandbrains ops that need no slot: syscalls, the wire, bundles, the address
// book and the stock protocol.
void AddDialectRules(RuleRegistry& registry);

}  // namespace bbc::core
