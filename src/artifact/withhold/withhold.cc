#include "artifact/withhold/withhold.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "artifact/withhold/assumed.h"
#include "artifact/withhold/flow.h"
#include "artifact/withhold/misinferred.h"

namespace bbc::core {
namespace {

// Runtimes infer again from whatever is declared, so a hazard reaches further than its own values.
struct Hazards {
  // A runtime must know no more of these than in the source, and so of all that is upstream.
  std::vector<ValueId> hidden;
  // What a runtime believes of these is false, and so of all that is downstream. It would find
  // that the truth contradicts it, there and in the other operands of those nodes.
  std::vector<ValueId> misjudged;
};

void Extend(std::vector<ValueId>& list, std::span<const ValueId> more) {
  list.insert(list.end(), more.begin(), more.end());
}

// ONNX Runtime gets these wrong when it runs them in place, but for some settings.
bool IsWrongInPlace(const Model& model, const Node& node) {
  if (!model.ops[node.op].Is(OpProperty::kUnsafeInPlace)) return false;
  const Attribute* norm = FindAttribute(node.attributes, "norm");
  if (norm != nullptr && !norm->strings.empty()) return norm->strings.front() == "L2";
  const Attribute* normalizes = FindAttribute(node.attributes, "normalize_routing_weights");
  return normalizes == nullptr || normalizes->ints.empty() || normalizes->ints.front() == 0;
}

bool DeclaresEverySize(const Value& value) {
  return value.declared != nullptr && value.declared->shape &&
         std::ranges::all_of(*value.declared->shape,
                             [](const DeclaredDim& dim) { return dim.size.has_value(); });
}

class HazardFinder {
 public:
  explicit HazardFinder(const Compilation& compilation)
      : compilation_(compilation), model_(compilation.model) {}

  Hazards Find() && {
    AddFrom(compilation_.solution);
    if (compilation_.unassuming) AddFrom(*compilation_.unassuming);
    for (const Node& node : model_.nodes) {
      if (IsWrongInPlace(model_, node) && !node.inputs.empty() && !node.outputs.empty()) {
        hazards_.hidden.push_back(node.outputs.front());
      }
      const Op& op = model_.ops[node.op];
      if (op.standard() && op.name == "Loop") AddEmptyLoop(node);
    }
    return std::move(hazards_);
  }

 private:
  void AddFrom(const Solution& solution) {
    for (const NodeId node : solution.unfit_nodes) {
      Extend(hazards_.hidden, model_.nodes[node].inputs);
      Extend(hazards_.hidden, model_.nodes[node].outputs);
    }
    for (const NodeId node : model_.nodes.ids()) {
      if (IsMisinferred(model_, solution, node)) {
        Extend(hazards_.misjudged, model_.nodes[node].outputs);
      }
    }
  }

  // After no trip, ONNX Runtime gives a stacked result the sizes that it knows of the body's
  // output, and 0 for the others.
  void AddEmptyLoop(const Node& loop) {
    const Attribute* body = FindAttribute(loop.attributes, "body");
    if (body == nullptr || !body->graph) return;
    const std::vector<ValueId>& results = model_.graphs[body->graph].outputs;
    const std::size_t carried = std::max<std::size_t>(loop.inputs.size(), 2) - 2;
    for (std::size_t i = carried; i < loop.outputs.size() && i + 1 < results.size(); ++i) {
      const ValueId stacked = loop.outputs[i];
      const ValueId item = results[i + 1];
      if (!stacked || !item) continue;
      const Dim trips = compilation_.certain().values[stacked].fact->shape[0];
      if (Bounds(trips).min.value_or(0) >= 1) continue;
      if (!DeclaresEverySize(model_.values[item])) {
        hazards_.misjudged.push_back(stacked);
      }
    }
  }

  const Compilation& compilation_;
  const Model& model_;
  Hazards hazards_;
};

// A runtime sees the shape of a stored tensor, whatever is declared.
bool IsStored(const Model& model, const Value& value) {
  return value.kind == ValueKind::kWeight ||
         (value.producer && model.OpOf(value.producer).Is(OpProperty::kConstant));
}

}  // namespace

IdVector<ValueId, bool> ValuesToWithhold(const Compilation& compilation) {
  const Model& model = compilation.model;
  IdVector<ValueId, bool> withheld(model.values.size());
  if (!model.conventions.has_shapes) return withheld;  // Its runtime infers nothing.
  std::vector<ValueId> values = MisleadingOutsideAssumptions(compilation);
  Hazards hazards = HazardFinder(compilation).Find();
  if (!hazards.hidden.empty() || !hazards.misjudged.empty()) {
    const Flow flow(model);
    Extend(hazards.hidden, flow.Downstream(hazards.misjudged));
    Extend(values, flow.Upstream(hazards.hidden));
  }
  for (const ValueId value : values) withheld[value] = !IsStored(model, model.values[value]);
  return withheld;
}

}  // namespace bbc::core
