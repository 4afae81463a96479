#pragma once

#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "bbc/typed_model.h"
#include "bbc/types.h"
#include "compilation/compilation.h"
#include "ir/model.h"

// Turns what the passes found into the public structs.
namespace bbc::core {

bbc::Value PublicValue(const Compilation& compilation, ValueId value);

// As PublicValue, for many values of one compilation: each distinct type is spelled once.
class ValueDescriber {
 public:
  bbc::Value Describe(const Compilation& compilation, ValueId value);

 private:
  absl::flat_hash_map<std::pair<TypeId, const Fact*>, bbc::Value> typed_;
};

bbc::Signature SignatureOf(const Compilation& compilation);
std::vector<Condition> PublicConditions(const Model& model,
                                        std::span<const SizeCondition> conditions);
// The graph whose inputs and outputs are the signature. Null in a recording without functions.
const Graph* EntryGraph(const Model& model);

// None if no input dim, and no size that data decides, has the name.
ValueId SourceOfDim(const Compilation& compilation, std::string_view name);

}  // namespace bbc::core
