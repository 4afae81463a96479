#include "query/memory/buffers.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "solve/size_elements.h"

namespace bbc::core {
namespace {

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
    const bool gives_sizes = !op.Is(OpProperty::kConstant) && GivesOnlySizes(node);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const ValueId output = node.outputs[i];
      if (!output) continue;
      if (i == 0 && MakesView(compilation_, node) && buffer_of_[node.inputs[0]]) {
        buffer_of_[output] = buffer_of_[node.inputs[0]];
        buffers_[buffer_of_[output].index()].views.push_back(output.index());
      } else {
        AddRoot(output, step, op.Is(OpProperty::kConstant));
        buffers_[buffer_of_[output].index()].size_tensor = gives_sizes;
      }
    }
  }

  // A node that must run for one result writes the others too.
  bool GivesOnlySizes(const Node& node) const {
    return std::ranges::all_of(node.outputs, [&](ValueId output) {
      return !output || SizeElementsOf(compilation_.solution.values[output]);
    });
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

// The value that says most of a buffer's size: a view may have a shape that its root lacks.
ValueId BestKnownValue(const Solution& solution, const Buffer& buffer) {
  const auto stage = [&](ValueId id) { return solution.values[id].fact->shape.stage(); };
  ValueId best(buffer.root);
  for (const std::size_t view : buffer.views) {
    if (stage(best) > DimStage::kInput && stage(ValueId(view)) < stage(best)) best = ValueId(view);
  }
  return best;
}

}  // namespace

MemoryLayout LayoutOf(const Compilation& compilation) {
  const Solution& solution = compilation.solution;
  MemoryLayout layout{.buffer_of = IdVector<ValueId, BufferId>(compilation.model.values.size())};
  if (!compilation.model.main) return layout;
  absl::flat_hash_map<std::pair<TypeId, const Fact*>, KindId> kinds;
  for (Buffer& buffer : AliasAnalysis(compilation).Run()) {
    const BufferId id(layout.buffers.size());
    layout.buffer_of[ValueId(buffer.root)] = id;
    for (const std::size_t view : buffer.views) layout.buffer_of[ValueId(view)] = id;
    KindId kind;
    if (!buffer.weight && !buffer.size_tensor) {
      const ValueId sample = BestKnownValue(solution, buffer);
      KindId& known = kinds[{solution.values[sample].type, solution.values[sample].fact}];
      if (!known) known = layout.kinds.Add(sample);
      kind = known;
    }
    layout.kind_of.Add(kind);
    layout.buffers.Add(std::move(buffer));
  }
  return layout;
}

}  // namespace bbc::core
