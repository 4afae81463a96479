#pragma once

#include <string_view>

#include "ops/schema.h"
#include "solve/rule.h"

namespace bbc::core {

// Arity, and the names, kinds and presence of attributes.
void CheckStructure(const RuleContext& context, const Schema& schema);
// The types and forms that each port takes, and which ports share a type.
void ConstrainTypes(RuleContext& context, const Schema& schema);

// Null past the last port, unless that one is variadic.
const PortSchema* SchemaOfPort(const Schema& schema, Port port);
void RequireAttributeKind(const Attribute& attribute, AttributeKind kind);
// `noun` is "input" or "output".
void RequireCount(const RuleContext& context, std::string_view noun, int count, int min, int max);

}  // namespace bbc::core
