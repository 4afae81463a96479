#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/model.h"
#include "solve/index_uses.h"
#include "types/fact.h"

namespace bbc::core {

inline bool LacksShape(const Fact& fact) {
  return !fact.form.known() || (fact.form.plain() && fact.shape.stage() == DimStage::kUnknown);
}

struct ValueState {
  const Fact* fact = nullptr;
  TypeVar type;  // None until something constrains it, so that most values need no variable.
  bool poisoned = false;
  bool reached = false;
  bool absent = false;  // An input of a function that the call left out.
};

// The state of one body: the main graph, or a function for one signature.
struct Frame {
  BodyId body;
  IdRange<ValueId> ids;
  std::vector<ValueState> values;
  const Frame* caller = nullptr;
  NodeId call;
  // What the function's attribute references stand for; unknown in a frame without a call.
  std::vector<std::pair<std::string_view, const Attribute*>> attributes;
  bool scratch = false;             // Not part of the solution, such as a step towards a fixpoint.
  IndexUses* index_uses = nullptr;  // In the solution; none if scratch.

  ValueState& operator[](ValueId value) { return values[ids.OffsetOf(value)]; }
  const ValueState& operator[](ValueId value) const { return values[ids.OffsetOf(value)]; }
};

}  // namespace bbc::core
