#pragma once

#include <set>
#include <string>
#include <vector>

#include "compilation/compilation.h"
#include "dims/env.h"
#include "ir/model.h"
#include "types/fact.h"

// The sentences of `bbc explain`.
namespace bbc::core {

// What an input, a parameter or a weight is, and what the bindings say of it.
std::vector<std::string> SourceReasons(const Compilation& compilation, ValueId value);
// What a node adds to its operands: conditions, new symbols, or why its result is unknown.
std::vector<std::string> ResultReasons(const Compilation& compilation, ValueId value);
// Where a value's type was decided; empty if that is the value itself.
std::string TypeReason(const Compilation& compilation, ValueId value);
// "holds [batch, 12]" if the elements are known; else empty.
std::string ContentsReason(const Compilation& compilation, ValueId value);

// The symbols in a shape and in known elements.
std::set<SymbolId> SymbolsOfFact(const Fact& fact);

}  // namespace bbc::core
