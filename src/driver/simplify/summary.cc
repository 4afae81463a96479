#include "driver/simplify/summary.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "base/checked.h"
#include "ir/locate.h"

namespace bbc::core {

std::int64_t BytesOfGraphs(const Model& model) {
  std::int64_t bytes = 0;
  for (const Node& node : model.nodes) {
    bytes += std::ssize(node.encoded);
    for (const Attribute& attribute : node.attributes) {
      if (attribute.graph) bytes -= std::ssize(attribute.encoded);
    }
  }
  for (const Value& value : model.values) {
    if (value.tensor) bytes += std::ssize(model.tensors[value.tensor].encoded);
  }
  for (const Tensor& tensor : model.tensors) {
    if (!tensor.external || tensor.sparse) continue;
    bytes +=
        tensor.copies * (CheckedProduct(tensor.dims).value_or(0) * BitWidth(tensor.element) / 8);
  }
  return bytes;
}

Simplification Summarise(const Model& before, const Model& after) {
  std::map<std::string, OpCount> by_op;
  for (const auto& [model, count] :
       {std::pair(&before, &OpCount::before), {&after, &OpCount::after}}) {
    IdVector<OpId, std::size_t> nodes(model->ops.size());
    for (const Node& node : model->nodes) ++nodes[node.op];
    for (const OpId op : model->ops.ids()) by_op[QualifiedName(model->ops[op])].*count += nodes[op];
  }
  Simplification summary{.nodes_before = before.nodes.size(),
                         .nodes_after = after.nodes.size(),
                         .bytes_before = static_cast<std::uint64_t>(BytesOfGraphs(before)),
                         .bytes_after = static_cast<std::uint64_t>(BytesOfGraphs(after))};
  for (const auto& [op, count] : by_op) {
    if (count.before != count.after) summary.ops.push_back({op, count.before, count.after});
  }
  std::ranges::stable_sort(summary.ops, std::greater(), [](const OpCount& each) {
    return std::max(each.before, each.after) - std::min(each.before, each.after);
  });
  return summary;
}

}  // namespace bbc::core
