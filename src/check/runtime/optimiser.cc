#include "check/runtime/optimiser.h"

#include <algorithm>
#include <ranges>
#include <variant>

namespace bbc::core {
namespace {

bool IsNumber(const Element& element, int number) {
  return element == Element(Dim(number)) || element == Element(static_cast<double>(number));
}

}  // namespace

const Optimiser::Facts& Optimiser::facts() const {
  if (facts_) return *facts_;
  const Model& model = compilation_.model;
  Facts& facts = facts_.emplace(Facts{.readers = decltype(Facts::readers)(model.values.size()),
                                      .foldable = IdVector<ValueId, bool>(model.values.size()),
                                      .only_measured = IdVector<NodeId, bool>(model.nodes.size())});
  // A graph comes before its subgraphs.
  for (const Graph& graph : model.graphs) AddFactsOf(graph, facts);
  for (const Graph& graph : std::views::reverse(model.graphs)) {
    for (const NodeId id : std::views::reverse(graph.nodes)) {
      facts.only_measured[id] = IsOnlyMeasured(model.nodes[id], facts);
    }
  }
  return facts;
}

void Optimiser::AddFactsOf(const Graph& graph, Facts& facts) const {
  const Model& model = compilation_.model;
  // A function is inlined, so its inputs may be constants.
  for (const ValueId weight : graph.weights) facts.foldable[weight] = true;
  for (const ValueId input : graph.inputs) {
    facts.foldable[input] = !graph.owner && graph.body != model.main;
  }
  for (const NodeId id : graph.nodes) {
    const Node& node = model.nodes[id];
    const bool foldable = IsFoldable(node, facts);
    for (const ValueId input : node.inputs) {
      if (input) facts.readers[input].push_back(id);
    }
    for (const ValueId output : node.outputs) {
      if (output) facts.foldable[output] = foldable;
    }
  }
  for (const ValueId output : graph.outputs) {
    if (output) facts.readers[output].emplace_back();
  }
}

bool Optimiser::IsFoldable(const Node& node, const Facts& facts) const {
  const Op& op = compilation_.model.ops[node.op];
  if (op.callee) return true;
  // A Shape may ask for the constant dims alone.
  if (op.Is(OpProperty::kReadsShape) && !node.inputs.empty()) {
    const Shape& shape = ShapeOf(node.inputs[0]);
    if (!shape.ranked() || shape.Static() || !node.attributes.empty()) return true;
  }
  return std::ranges::all_of(node.inputs, [&](ValueId id) { return !id || facts.foldable[id]; });
}

bool Optimiser::MayDropBranch(GraphId branch) const {
  const Model& model = compilation_.model;
  const Graph& graph = model.graphs[branch];
  const Node& owner = model.nodes[graph.owner];
  if (!graph.attribute.ends_with("_branch") || owner.inputs.empty() || !owner.inputs[0] ||
      !facts().foldable[owner.inputs[0]]) {
    return false;
  }
  std::vector<Element> condition = StoredElements(owner.inputs[0]);
  if (condition.empty()) {
    condition = compilation_.solution.values[owner.inputs[0]].fact->contents.elements;
  }
  return condition != std::vector<Element>{Cond(graph.attribute == "then_branch")};
}

bool Optimiser::MayDropNode(NodeId id) const {
  const Model& model = compilation_.model;
  const Node& node = model.nodes[id];
  if (facts().only_measured[id] || IsReluBeforeClip(node)) return true;
  if (node.inputs.empty() || node.outputs.empty() || !node.outputs[0]) return false;
  const bool gives_output = std::ranges::count(facts().readers[node.outputs[0]], NodeId()) > 0;
  return (!gives_output || model.BodyOf(id) != model.main) && IsIdle(node);
}

// Whether its result is an operand, unchanged.
bool Optimiser::IsIdle(const Node& node) const {
  const Op& op = compilation_.model.ops[node.op];
  const IdVector<ValueId, SolvedValue>& values = compilation_.solution.values;
  if (!op.standard() || !node.inputs[0]) return false;
  if (op.Is(OpProperty::kDropsOut) || op.name == "Identity") return true;
  if (op.Is(OpProperty::kConverts)) {
    return values[node.inputs[0]].type == values[node.outputs[0]].type;
  }
  if (op.name == "Expand" || op.name == "Slice") {
    const Shape& before = ShapeOf(node.inputs[0]);
    const Shape& after = ShapeOf(node.outputs[0]);
    return before == after || after.stage() == DimStage::kUnknown;
  }
  const bool adds = op.name == "Add" || op.name == "Sub";
  if (!adds && op.name != "Mul" && op.name != "Div") return false;
  return std::ranges::any_of(node.inputs, [&](ValueId operand) {
    const std::vector<Element> elements = StoredElements(operand);
    return elements.size() == 1 && IsNumber(elements[0], adds ? 0 : 1);
  });
}

// Folding a Shape, though not a Size, also removes the nodes that only it needed.
bool Optimiser::IsOnlyMeasured(const Node& node, const Facts& facts) const {
  const Model& model = compilation_.model;
  const auto goes = [&](NodeId reader) {
    return reader && (facts.only_measured[reader] || (model.OpOf(reader).name == "Shape" &&
                                                      IsFoldable(model.nodes[reader], facts)));
  };
  bool is_read = false;
  for (const ValueId output : node.outputs) {
    if (!output) continue;
    if (!std::ranges::all_of(facts.readers[output], goes)) return false;
    is_read |= !facts.readers[output].empty();
  }
  return is_read;
}

// It becomes the Clip's lower bound. With a bound there already, only floats are fused.
bool Optimiser::IsReluBeforeClip(const Node& node) const {
  const Model& model = compilation_.model;
  if (model.ops[node.op].name != "Relu" || node.outputs.empty()) return false;
  const NodeId reader = OnlyReader(node.outputs[0]);
  if (!reader || model.OpOf(reader).name != "Clip") return false;
  const std::span<const ValueId> operands = model.nodes[reader].inputs;
  return operands.size() < 2 || !operands[1];
}

NodeId Optimiser::OnlyReader(ValueId value) const {
  return value && facts().readers[value].size() == 1 ? facts().readers[value][0] : NodeId();
}

std::vector<Element> Optimiser::StoredElements(ValueId value) const {
  const Model& model = compilation_.model;
  const TensorId stored = value ? compilation_.solution.values[value].fact->stored : TensorId();
  if (!stored) return {};
  return model.storage->Read(model.tensors[stored]).value_or(std::vector<Element>());
}

const Shape& Optimiser::ShapeOf(ValueId value) const {
  const Solution& solution = compilation_.solution;
  return (value ? solution.values[value].fact : solution.facts->unknown())->shape;
}

}  // namespace bbc::core
