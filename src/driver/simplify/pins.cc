#include "driver/simplify/pins.h"

#include <algorithm>
#include <iterator>
#include <variant>

#include "absl/container/flat_hash_set.h"
#include "compilation/data_dims.h"
#include "onnx/rebuild.h"

namespace bbc::core {
namespace {

// A weight of a type from the bindings only looks like the tensor that carries it.
void PinCustomWeights(const Model& model, const Solution& solution, std::vector<ValueId>& pinned) {
  for (const Graph& graph : model.graphs) {
    for (const ValueId weight : graph.weights) {
      const SolvedValue& solved = solution.values[weight];
      if (!solved.unreached && ElementOf(solved.type) == ElementType::kUndefined) {
        pinned.push_back(weight);
      }
    }
  }
}

// Sizes that data decides are named by their order, and a promise must stay with its size.
void PinPromisedSelections(const Compilation& compilation, const Solution& solution,
                           std::vector<ValueId>& pinned) {
  if (PromisesAboutData(compilation.spec, compilation.solution).empty()) return;
  for (const auto& [symbol, node] : solution.data_origins) {
    std::ranges::copy_if(compilation.model.nodes[node].outputs, std::back_inserter(pinned),
                         &ValueId::operator bool);
  }
}

bool IsRangeThatMayBeNegative(const Model& model, const Solution& solution, ValueId value) {
  const NodeId id = value ? model.values[value].producer : NodeId();
  if (!id || model.OpOf(id).name != "Range") return false;
  const auto may_be_negative = [](const Element& element) {
    const Dim* bound = std::get_if<Dim>(&element);
    return bound != nullptr && bound->known() && !bound->constant() &&
           Prove(Ge(*bound, 0)) != Truth::kYes;
  };
  return std::ranges::any_of(model.nodes[id].inputs, [&](ValueId bound) {
    return bound &&
           std::ranges::any_of(solution.values[bound].fact->contents.elements, may_be_negative);
  });
}

// ONNX Runtime turns a Gather that is the only reader of a Range into a Slice, which reads negative
// bounds otherwise. So such a Range must not lose readers, nor its function calls.
void PinGathersOfRanges(const Model& model, const Solution& solution,
                        std::vector<ValueId>& pinned) {
  absl::flat_hash_set<ValueId> ranges;
  absl::flat_hash_set<BodyId> bodies;
  for (const NodeId id : model.nodes.ids()) {
    const auto& inputs = model.nodes[id].inputs;
    if (model.OpOf(id).name == "Gather" && inputs.size() == 2 &&
        IsRangeThatMayBeNegative(model, solution, inputs[1])) {
      ranges.insert(inputs[1]);
      bodies.insert(model.BodyOf(id));
    }
  }
  if (ranges.empty()) return;
  for (const Node& node : model.nodes) {
    if (bodies.contains(model.ops[node.op].callee) ||
        std::ranges::any_of(node.inputs, [&](ValueId input) { return ranges.contains(input); })) {
      std::ranges::copy_if(node.outputs, std::back_inserter(pinned), &ValueId::operator bool);
    }
  }
}

}  // namespace

std::vector<ValueId> ValuesToPin(const Compilation& compilation, const Solution& solution) {
  std::vector<ValueId> pinned = AnnotatedValues(compilation.model);
  PinCustomWeights(compilation.model, solution, pinned);
  PinPromisedSelections(compilation, solution, pinned);
  PinGathersOfRanges(compilation.model, solution, pinned);
  return pinned;
}

}  // namespace bbc::core
