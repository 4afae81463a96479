#include "passes/passes.h"
#include "slots/find_slots.h"
#include "slots/slot_rules.h"

namespace bbc::core {

void RefineSlots(Compilation& compilation, Findings& findings, const Remarks& remarks) {
  FindSlots(compilation, findings);
  MatchBindings(compilation, findings);
  AddSlotPorts(compilation, remarks);
  AssignSlotRules(compilation, findings);
  RemarkOnBoundSlots(compilation, remarks);
}

}  // namespace bbc::core
