#include "ir/walk_back.h"

#include <algorithm>
#include <cstddef>
#include <vector>

namespace bbc::core {

WalkEnd WalkBack(const Model& model, std::span<const ValueId> start,
                 absl::FunctionRef<WalkStep(ValueId)> visit) {
  constexpr std::size_t kMostValues = 256;
  std::vector<ValueId> seen;
  bool too_far = false;
  const auto add = [&](std::span<const ValueId> values) {
    for (const ValueId value : values) {
      too_far = too_far || seen.size() == kMostValues;
      if (too_far) return;
      if (value && std::ranges::find(seen, value) == seen.end()) seen.push_back(value);
    }
  };
  add(start);
  for (std::size_t next = 0; next < seen.size();) {
    const ValueId value = seen[next++];
    const WalkStep step = visit(value);
    if (step == WalkStep::kFound) return WalkEnd::kFound;
    const NodeId producer = model.values[value].producer;
    if (step == WalkStep::kOn && producer) add(model.nodes[producer].inputs);
  }
  return too_far ? WalkEnd::kTooFar : WalkEnd::kNotFound;
}

ValueId MeasuredBy(const Model& model, ValueId value) {
  const NodeId producer = model.values[value].producer;
  if (!producer || model.nodes[producer].inputs.empty()) return {};
  const bool measures = model.OpOf(producer).Is(OpProperty::kReadsShape);
  return measures ? model.nodes[producer].inputs.front() : ValueId();
}

}  // namespace bbc::core
