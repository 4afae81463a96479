#pragma once

#include <vector>

#include "bbc/bindings.h"
#include "bbc/inspection.h"
#include "bbc/typed_model.h"
#include "bbc/types.h"
#include "bindings/spec.h"
#include "ir/model.h"
#include "passes/compilation.h"

// Turns what the passes found into the public structs.
namespace bbc::core {

bbc::Value PublicValue(const Compilation& compilation, ValueId value);
Slot PublicSlot(const SlotSpec& slot);
Signature SignatureOf(const Compilation& compilation);

Inspection InspectCompilation(const Compilation& compilation);
std::vector<ChainLink> ExplainValue(const Compilation& compilation, ValueId value);

}  // namespace bbc::core
