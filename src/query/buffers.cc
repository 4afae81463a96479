#include "query/buffers.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "base/checked.h"
#include "base/id.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

using BufferId = Id<struct BufferTag>;

// Whether the node's first output holds the bytes of its first input, in the same order.
bool MakesView(const Compilation& compilation, const Node& node) {
  const Op& op = compilation.model.ops[node.op];
  if (op.callee || node.inputs.empty() || !node.inputs[0]) return false;
  if (compilation.rules.IsValuePreserving(op)) return true;
  if (op.Is(OpProperty::kDropsOut)) {
    return op.opset >= 7 && (node.inputs.size() < 3 || !node.inputs[2]);
  }
  if (op.Is(OpProperty::kConverts)) {
    const TypeId type = compilation.solution.values[node.inputs[0]].type;
    return ElementOf(type) != ElementType::kUndefined &&
           type == compilation.solution.values[node.outputs[0]].type;
  }
  return op.Is(OpProperty::kView);
}

class AliasAnalysis {
 public:
  explicit AliasAnalysis(const Compilation& compilation)
      : compilation_(compilation),
        model_(compilation.model),
        main_(model_.GraphOf(model_.main)),
        last_step_(std::max<std::size_t>(main_.nodes.size(), 1) - 1),
        buffer_of_(model_.values.size()) {}

  std::vector<Buffer> Run() && {
    for (const ValueId input : main_.inputs) AddRoot(input, 0, bool(model_.values[input].tensor));
    for (const ValueId weight : main_.weights) AddRoot(weight, 0, true);
    for (std::size_t step = 0; step < main_.nodes.size(); ++step) {
      const Node& node = model_.nodes[main_.nodes[step]];
      AddResults(node, step);
      Use(node.inputs, step);
    }
    UseInSubgraphs();
    Use(main_.outputs, last_step_);
    std::ranges::sort(buffers_, {}, &Buffer::root);
    return std::move(buffers_);
  }

 private:
  void AddRoot(ValueId value, std::size_t step, bool weight) {
    if (buffer_of_[value]) return;
    buffer_of_[value] = BufferId(buffers_.size());
    buffers_.push_back({.root = value.index(),
                        .weight = weight,
                        .first_step = weight ? 0 : step,
                        .last_step = weight ? last_step_ : step});
  }

  void AddResults(const Node& node, std::size_t step) {
    const Op& op = model_.ops[node.op];
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const ValueId output = node.outputs[i];
      if (!output) continue;
      if (i == 0 && MakesView(compilation_, node) && buffer_of_[node.inputs[0]]) {
        buffer_of_[output] = buffer_of_[node.inputs[0]];
        buffers_[buffer_of_[output].index()].views.push_back(output.index());
      } else {
        AddRoot(output, step, op.Is(OpProperty::kConstant));
      }
    }
  }

  void Use(std::span<const ValueId> values, std::size_t step) {
    for (const ValueId value : values) {
      if (!value || !buffer_of_[value]) continue;
      std::size_t& last = buffers_[buffer_of_[value].index()].last_step;
      last = std::max(last, step);
    }
  }

  void UseInSubgraphs() {
    IdVector<NodeId, std::uint32_t> step_of(model_.nodes.size());
    for (std::uint32_t step = 0; step < main_.nodes.size(); ++step) {
      step_of[main_.nodes[step]] = step;
    }
    for (const Graph& graph : model_.graphs) {
      if (graph.body != model_.main || !graph.owner) continue;
      NodeId holder = graph.owner;
      while (const NodeId outer = model_.graphs[model_.nodes[holder].graph].owner) holder = outer;
      for (const NodeId node : graph.nodes) Use(model_.nodes[node].inputs, step_of[holder]);
      Use(graph.outputs, step_of[holder]);
    }
  }

  const Compilation& compilation_;
  const Model& model_;
  const Graph& main_;
  std::size_t last_step_;
  IdVector<ValueId, BufferId> buffer_of_;
  std::vector<Buffer> buffers_;
};

// Nothing for strings, whose size their shape does not give.
std::optional<std::int64_t> PackedBytes(ElementType element, std::span<const std::int64_t> dims) {
  if (element == ElementType::kUndefined || BitWidth(element) == 0) return std::nullopt;
  const std::optional<std::int64_t> count = CheckedProduct(dims);
  if (!count || *count < 0) return std::nullopt;
  const std::optional<std::int64_t> bits = CheckedMul(*count, BitWidth(element));
  if (!bits) return std::nullopt;
  return (*bits / 8) + (*bits % 8 == 0 ? 0 : 1);
}

std::optional<std::int64_t> BufferBytes(const Solution& solution, ValueId id,
                                        const InputSizes& sizes) {
  const SolvedValue& value = solution.values[id];
  const std::optional<std::vector<std::int64_t>> shape = sizes.ShapeOf(value);
  if (!shape || !value.fact->form.plain()) return std::nullopt;
  return PackedBytes(ElementOf(value.type), *shape);
}

}  // namespace

std::vector<Buffer> BuffersOf(const Compilation& compilation) {
  if (!compilation.model.main) return {};
  return AliasAnalysis(compilation).Run();
}

PeakMemory PeakMemoryAt(const Compilation& compilation, const InputSizes& sizes) {
  const Model& model = compilation.model;
  const std::vector<NodeId>& nodes = model.GraphOf(model.main).nodes;
  PeakMemory peak{.place = {.file = model.file}};

  // The bytes that come to life at each step, less those that have died. 64 bits may overflow.
  std::vector<__int128_t> live(nodes.size() + 2);
  for (const Buffer& buffer : BuffersOf(compilation)) {
    if (buffer.weight) continue;
    if (const auto bytes = BufferBytes(compilation.solution, ValueId(buffer.root), sizes)) {
      live[buffer.first_step] += *bytes;
      live[buffer.last_step + 1] -= *bytes;
    } else {
      ++peak.unsized_buffers;
    }
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  const auto highest = std::ranges::max_element(live);
  peak.bytes = static_cast<std::uint64_t>(
      std::min<__int128_t>(*highest, std::numeric_limits<std::uint64_t>::max()));
  if (!nodes.empty()) peak.place = PlaceOf(model, nodes[highest - live.begin()]);
  return peak;
}

std::uint64_t WeightBytes(const Model& model) {
  std::uint64_t total = 0;
  for (const Tensor& tensor : model.tensors) {
    const auto packed = tensor.sparse ? std::nullopt : PackedBytes(tensor.element, tensor.dims);
    total += packed ? static_cast<std::uint64_t>(*packed) : tensor.encoded.size();
  }
  for (const Node& node : model.nodes) {
    if (!model.ops[node.op].Is(OpProperty::kConstant)) continue;
    for (const Attribute& list : node.attributes)
      total += list.ints.size_bytes() + list.floats.size_bytes();
  }
  return total;
}

}  // namespace bbc::core
