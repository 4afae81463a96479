#include "artifact/withhold/withhold.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "artifact/withhold/assumed.h"
#include "artifact/withhold/flow.h"
#include "artifact/withhold/folded_branches.h"
#include "artifact/withhold/instances.h"
#include "artifact/withhold/misinferred.h"

namespace bbc::core {
namespace {

using Values = std::vector<ValueId>;

void Extend(Values& list, std::span<const ValueId> more) {
  list.insert(list.end(), more.begin(), more.end());
}

// A runtime sees the shape of a stored tensor, whatever is declared.
bool IsStored(const Model& model, const Value& value) {
  return value.kind == ValueKind::kWeight ||
         (value.producer && model.OpOf(value.producer).Is(OpProperty::kConstant));
}

std::optional<std::span<const DeclaredDim>> PublishedShape(const Value& value) {
  return value.published() == nullptr ? std::nullopt : value.published()->shape;
}

// Whether the source states the rank and all the numbers of `derived`.
bool StatesNumbers(const Value& value, const Shape& derived) {
  const auto stated = PublishedShape(value);
  return stated && derived.ranked() &&
         std::ranges::equal(*stated, derived.dims(), [](const DeclaredDim& dim, Dim size) {
           return !size.constant() || dim.size == size.constant();
         });
}

bool StatesOtherNumbers(const Value& value, const Shape& derived) {
  const auto stated = PublishedShape(value);
  return stated && derived.ranked() &&
         !std::ranges::equal(*stated, derived.dims(), [](const DeclaredDim& dim, Dim size) {
           return !size.constant() || dim.size.value_or(-1) < 0 || dim.size == size.constant();
         });
}

// ONNX Runtime gets these wrong when it runs them in place, but for some settings.
bool IsWrongInPlace(const Model& model, const Node& node) {
  if (!model.ops[node.op].Is(OpProperty::kUnsafeInPlace) || node.outputs.empty()) return false;
  const Attribute* norm = FindAttribute(node.attributes, "norm");
  if (norm != nullptr && !norm->strings.empty()) return norm->strings.front() == "L2";
  const Attribute* normalizes = FindAttribute(node.attributes, "normalize_routing_weights");
  return normalizes == nullptr || normalizes->ints.empty() || normalizes->ints.front() == 0;
}

// Once ONNX Runtime knows the operands of an Add to be alike and of rank 3, it fuses a
// LayerNormalization of the sum into an op that takes the last axis, whatever `axis` says.
bool IsFusedWrongly(const Model& model, const Solution& solution, const Node& node) {
  if (model.ops[node.op].name != "LayerNormalization" || node.inputs.empty() || !node.inputs[0]) {
    return false;
  }
  const Attribute* axis = FindAttribute(node.attributes, "axis");
  const NodeId sum = model.values[node.inputs[0]].producer;
  return axis != nullptr && !axis->ints.empty() && axis->ints[0] != -1 && axis->ints[0] != 2 &&
         sum && model.OpOf(sum).name == "Add" &&
         solution.values[node.inputs[0]].fact->shape.rank() == 3;
}

// Runtimes infer again from whatever is declared, so a hazard reaches further than its own values.
// They see only shapes that hold at every size, so hazards are looked for in those.
class Withholder {
 public:
  explicit Withholder(const Compilation& compilation)
      : model_(compilation.model),
        solution_(compilation.certain()),
        withheld_(model_.values.size()) {}

  Hazards FindHazards() const {
    Hazards hazards{.exposed = InUnfitRegions(), .misinferred = Misinferred()};
    Extend(hazards.exposed, MisdeclaredInDeadCode());
    Extend(hazards.exposed, ItemsOfEmptyStacks());
    Extend(hazards.exposed, LostToFoldedBranches(model_, solution_));
    std::ranges::copy(solution_.tolerated_operands, std::back_inserter(hazards.exposed));
    for (const Node& node : model_.nodes) {
      if (IsWrongInPlace(model_, node)) hazards.in_place.push_back(node.outputs.front());
      if (IsFusedWrongly(model_, solution_, node)) hazards.fused.push_back(node.inputs.front());
    }
    return hazards;
  }

  Values Around(const Hazards& hazards) {
    Values values = TellingNumbersOf(hazards.exposed);
    // What a runtime believes there is false. The truth would contradict it, further on too.
    if (!hazards.misinferred.empty()) {
      Extend(values, TellingNumbersOf(flow().Downstream(hazards.misinferred)));
    }
    // A kernel runs in place if its result is known to have its operand's shape, by names too.
    Values inferred = hazards.fused;
    for (const ValueId result : hazards.in_place) {
      // ONNX infers nothing for the one such op of its own.
      const bool is_standard = result && model_.OpOf(model_.values[result].producer).standard();
      (is_standard ? values : inferred).push_back(result);
    }
    if (!inferred.empty()) Extend(values, flow().Upstream(inferred, [](ValueId) { return false; }));
    return values;
  }

  IdVector<ValueId, bool> Run(const Values& misleading) && {
    Withhold(misleading);
    const Hazards hazards = FindHazards();
    Withhold(Around(hazards));
    if (!hazards.misinferred.empty()) Withhold(ResultsWithNewNumbers());
    // An input whose fixed size is withheld takes other sizes too, and must then run as before.
    if (const Values inputs = InputsLeftOpen(); !inputs.empty())
      Withhold(flow().Downstream(inputs));
    return std::move(withheld_);
  }

 private:
  const Flow& flow() { return flow_ ? *flow_ : flow_.emplace(model_); }

  void Withhold(std::span<const ValueId> values) {
    for (const ValueId id : values) {
      if (id) withheld_[id] = !IsStored(model_, model_.values[id]);
    }
  }

  bool InAnyInstanceOf(ValueId id, absl::FunctionRef<bool(const Fact&)> test) const {
    return InAnyInstance(model_, solution_, model_.graphs[model_.values[id].graph].body,
                         [&](FactOf fact_of) { return test(fact_of(id)); });
  }

  // Without them, a runtime knows no more of these values' ranks, numbers and elements than in the
  // source.
  Values TellingNumbersOf(const Values& values) {
    if (values.empty()) return {};
    return flow().Upstream(values, [&](ValueId id) {
      // The declarations of a function are not read by all.
      const Value& value = model_.values[id];
      const Fact& fact = *solution_.values[id].fact;
      return model_.graphs[value.graph].body == model_.main && StatesNumbers(value, fact.shape) &&
             fact.contents == Contents();
    });
  }

  // They would be refused at load, although they need never run.
  Values InUnfitRegions() const {
    Values values;
    std::vector<GraphId> pending(solution_.unfit_regions.begin(), solution_.unfit_regions.end());
    while (!pending.empty()) {
      const Graph& graph = model_.graphs[pending.back()];
      pending.pop_back();
      for (const NodeId node : graph.nodes) {
        Extend(values, model_.nodes[node].outputs);
        for (const Attribute& attribute : model_.nodes[node].attributes) {
          if (attribute.graph && !solution_.unfit_regions.contains(attribute.graph)) {
            pending.push_back(attribute.graph);
          }
        }
      }
    }
    return values;
  }

  // Code that never runs keeps the source's declarations.
  Values MisdeclaredInDeadCode() const {
    Values values;
    for (const ValueId id : model_.values.ids()) {
      const auto differs = [&](const Fact& fact) {
        return StatesOtherNumbers(model_.values[id], fact.shape);
      };
      if (solution_.values[id].unreached && InAnyInstanceOf(id, differs)) values.push_back(id);
    }
    return values;
  }

  // After no trip, ONNX Runtime gives a stacked result the sizes that it knows of an item.
  Values ItemsOfEmptyStacks() const {
    Values items;
    for (const ValueId id : solution_.items_of_empty_stacks) {
      const auto tells_more = [&](const Fact& fact) {
        return fact.shape.ranked() && fact.shape.rank() > 0 &&
               !StatesNumbers(model_.values[id], fact.shape);
      };
      if (InAnyInstanceOf(id, tells_more)) items.push_back(id);
    }
    return items;
  }

  Values Misinferred() const {
    Values results;
    for (const NodeId node : model_.nodes.ids()) {
      if (IsMisinferred(model_, solution_, node)) Extend(results, model_.nodes[node].outputs);
    }
    return results;
  }

  // A runtime may give such a result's buffer to a value that it falsely believes to be as large.
  Values ResultsWithNewNumbers() const {
    Values results;
    for (const ValueId id : model_.values.ids()) {
      const Shape& shape = solution_.values[id].fact->shape;
      if (model_.values[id].producer && shape.Static() &&
          !StatesNumbers(model_.values[id], shape)) {
        results.push_back(id);
      }
    }
    return results;
  }

  Values InputsLeftOpen() const {
    Values inputs;
    for (const ValueId id : model_.GraphOf(model_.main).inputs) {
      const Shape& shape = solution_.values[id].fact->shape;
      if (withheld_[id] && shape.ranked() && !StatesNumbers(model_.values[id], shape)) {
        inputs.push_back(id);
      }
    }
    return inputs;
  }

  const Model& model_;
  const Solution& solution_;
  std::optional<Flow> flow_;  // Most models need none.
  IdVector<ValueId, bool> withheld_;
};

}  // namespace

IdVector<ValueId, bool> ValuesToWithhold(const Compilation& compilation) {
  const Model& model = compilation.model;
  // A recording's runtime infers nothing.
  if (!model.conventions.has_shapes) return IdVector<ValueId, bool>(model.values.size());
  return Withholder(compilation).Run(MisleadingOutsideAssumptions(compilation));
}

Hazards HazardsOf(const Compilation& compilation) { return Withholder(compilation).FindHazards(); }

std::vector<ValueId> ValuesAround(const Compilation& compilation, const Hazards& hazards) {
  return Withholder(compilation).Around(hazards);
}

}  // namespace bbc::core
