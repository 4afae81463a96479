#include "query/memory/schedule.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "dims/env.h"
#include "query/memory/bytes.h"
#include "solve/size_elements.h"

namespace bbc::core {
namespace {

using Integers = std::vector<std::int64_t>;

std::vector<std::optional<std::size_t>> OperandIndices(std::span<const ValueId> values) {
  std::vector<std::optional<std::size_t>> indices;
  indices.reserve(values.size());
  for (const ValueId value : values) {
    indices.push_back(value ? std::optional<std::size_t>(value.index()) : std::nullopt);
  }
  return indices;
}

bool MustBeComputed(const MemoryLayout& layout, ValueId result) {
  const BufferId buffer = result ? layout.buffer_of[result] : BufferId();
  return buffer && layout.kind_of[buffer] && layout.buffers[buffer].root == result.index();
}

std::optional<Integers> IntegersAt(const InputSizes& sizes,
                                   const std::optional<std::vector<Element>>& elements) {
  if (!elements) return std::nullopt;
  Integers integers;
  for (const Element& element : *elements) {
    std::optional<std::int64_t> integer;
    if (const Dim* dim = std::get_if<Dim>(&element)) integer = sizes.SizeOf(*dim);
    if (const Cond* flag = std::get_if<Cond>(&element)) {
      integer = Evaluate(*flag, [&](SymbolId id) { return sizes.SizeOf(id); });
    }
    if (!integer) return std::nullopt;
    integers.push_back(*integer);
  }
  return integers;
}

std::optional<Integers> ContentsAt(const Compilation& compilation, const MemoryLayout& layout,
                                   const InputSizes& sizes, ValueId value) {
  const BufferId buffer = layout.buffer_of[value];
  if (buffer && layout.buffers[buffer].size_tensor) {
    const ValueId root(layout.buffers[buffer].root);
    return IntegersAt(sizes, SizeElementsOf(compilation.solution.values[root]));
  }
  const auto [tensor, list, is_default] = StorageOf(compilation.model, layout, value);
  if (list != nullptr &&
      (list->kind == AttributeKind::kInt || list->kind == AttributeKind::kInts)) {
    return Integers(list->ints.begin(), list->ints.end());
  }
  if (tensor == nullptr || is_default || IsFloat(tensor->element)) return std::nullopt;
  return IntegersAt(sizes, compilation.model.storage->Read(*tensor));
}

}  // namespace

std::vector<GraphNode> MainNodes(const Model& model, const MemoryLayout& layout) {
  std::vector<GraphNode> nodes;
  if (!model.main) return nodes;
  nodes.reserve(model.GraphOf(model.main).nodes.size());
  for (const NodeId id : model.GraphOf(model.main).nodes) {
    const Node& node = model.nodes[id];
    const Op& op = model.OpOf(id);
    const auto must_be_computed = [&](ValueId result) { return MustBeComputed(layout, result); };
    nodes.push_back(
        {.name = std::string(node.name),
         .domain = std::string(op.domain),
         .op = std::string(op.name),
         .opset = op.opset,
         .inputs = OperandIndices(node.inputs),
         .outputs = OperandIndices(node.outputs),
         .computes = node.outputs.empty() || std::ranges::any_of(node.outputs, must_be_computed)});
    for (const Attribute& attribute : node.attributes) {
      nodes.back().attributes.emplace(
          attribute.name,
          NodeAttribute{.ints = {attribute.ints.begin(), attribute.ints.end()},
                        .floats = {attribute.floats.begin(), attribute.floats.end()},
                        .strings = {attribute.strings.begin(), attribute.strings.end()}});
    }
  }
  return nodes;
}

SizedValue ValueAt(const Compilation& compilation, const MemoryLayout& layout,
                   const InputSizes& sizes, ValueId value) {
  const SolvedValue& solved = compilation.solution.values[value];
  SizedValue sized{.index = value.index(),
                   .shape = sizes.ShapeOf(solved),
                   .contents = ContentsAt(compilation, layout, sizes, value)};
  if (sized.shape && IsFlat(solved))
    sized.bytes = PackedBytes(ElementOf(solved.type), *sized.shape);
  return sized;
}

StoredElements StorageOf(const Model& model, const MemoryLayout& layout, ValueId value) {
  const BufferId buffer = layout.buffer_of[value];
  if (!buffer || !layout.buffers[buffer].weight) return {};
  const Value& root = model.values[ValueId(layout.buffers[buffer].root)];
  if (root.tensor) {
    return {.tensor = &model.tensors[root.tensor], .is_default = root.kind == ValueKind::kInput};
  }
  if (!root.producer || model.nodes[root.producer].attributes.size() != 1) return {};
  const Attribute& attribute = model.nodes[root.producer].attributes.front();
  if (attribute.tensor) return {.tensor = &model.tensors[attribute.tensor]};
  return {.list = &attribute};
}

}  // namespace bbc::core
