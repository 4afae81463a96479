#pragma once

#include <span>
#include <vector>

#include "bbc/typed_model.h"
#include "bbc/types.h"
#include "compilation/compilation.h"
#include "ir/model.h"

// Turns what the passes found into the public structs.
namespace bbc::core {

bbc::Value PublicValue(const Compilation& compilation, ValueId value);
bbc::Signature SignatureOf(const Compilation& compilation);
std::vector<Condition> PublicConditions(const Model& model,
                                        std::span<const SizeCondition> conditions);
// The graph whose inputs and outputs are the signature. Null in a recording without functions.
const Graph* EntryGraph(const Model& model);

}  // namespace bbc::core
