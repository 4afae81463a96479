#include "check/data/readers.h"

#include <algorithm>
#include <cstddef>

#include "check/data/facts.h"

namespace bbc::core {

const absl::InlinedVector<ValueReaders::Use, 2>& ValueReaders::Of(ValueId value) {
  if (!uses_.empty()) return uses_[value];
  uses_ = decltype(uses_)(model_.values.size());
  for (const NodeId node : model_.nodes.ids()) {
    const auto& inputs = model_.nodes[node].inputs;
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (inputs[i]) uses_[inputs[i]].push_back({node, i});
    }
  }
  for (const Graph& graph : model_.graphs) {
    for (const ValueId output : graph.outputs) {
      if (output) uses_[output].emplace_back();
    }
  }
  return uses_[value];
}

std::vector<ValueReaders::Use> ValueReaders::OfElements(ValueId value) {
  constexpr std::size_t kMostFollowed = 64;
  std::vector<ValueId> followed = {value};
  std::vector<Use> found;
  for (std::size_t next = 0; next < followed.size() && found.size() < kMostFollowed; ++next) {
    for (const Use& use : Of(followed[next])) {
      const Op* op = use.node ? &model_.OpOf(use.node) : nullptr;
      if (op != nullptr && op->Is(OpProperty::kReadsShape)) continue;
      const bool moves =
          op != nullptr && !model_.nodes[use.node].outputs.empty() &&
          (OnnxOpName(model_, use.node) == "Concat" ||
           (use.input == 0 && (op->Is(OpProperty::kRearranges) || op->Is(OpProperty::kConverts))));
      if (!moves) {
        found.push_back(use);
      } else if (const ValueId result = model_.nodes[use.node].outputs.front();
                 result && followed.size() < kMostFollowed &&
                 std::ranges::count(followed, result) == 0) {
        followed.push_back(result);
      }
    }
  }
  return found;
}

}  // namespace bbc::core
