#include "artifact/plan.h"

#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "artifact/shape_text.h"
#include "artifact/stamps.h"
#include "artifact/withhold/withhold.h"
#include "slots/dialect.h"

namespace bbc::core {
namespace {

PlannedDim PlanDim(Dim dim) {
  if (dim.constant() || !dim.known()) return {.size = dim.constant()};
  return {.name = ToString(dim)};
}

class Declarer {
 public:
  Declarer(const Compilation& compilation, Plan& plan)
      : model_(compilation.model),
        lattice_(compilation.lattice),
        solution_(compilation.solution),
        plan_(plan),
        denoted_(model_.values.size(), !model_.conventions.has_shapes) {
    for (const ValueId value : plan.stamps.denoted) denoted_[value] = true;
  }

  // None if the value has no type that ONNX can state.
  DeclarationId Declare(ValueId value, bool withheld) {
    const SolvedValue& solved = solution_.values[value];
    if (solved.unreached || solved.poisoned || solved.fact == nullptr) return {};
    const ElementType carrier = CarrierOf(value);
    const ShapeFrom from = withheld ? WithholdingOf(value) : ShapeFrom::kDims;
    const auto [entry, is_new] =
        shared_.try_emplace({solved.type, solved.fact, denoted_[value], carrier, from});
    if (is_new) entry->second = Add(solved, denoted_[value], carrier, from);
    return entry->second;
  }

 private:
  // The model's inputs keep the names that formulas use, and sizes that the bindings replaced.
  ShapeFrom WithholdingOf(ValueId id) const {
    return model_.IsMainInput(id) ? ShapeFrom::kDimsLeavingOpen : ShapeFrom::kDimsInSource;
  }

  // The element type in which the model holds the value, should its type be none of ONNX's.
  ElementType CarrierOf(ValueId value) const {
    if (!model_.conventions.has_shapes) return ElementType::kUndefined;
    if (const TensorId stored = solution_.values[value].fact->stored) {
      return model_.tensors[stored].element;
    }
    const DeclaredType* declared = model_.values[value].declared;
    return declared == nullptr ? ElementType::kUndefined : declared->element;
  }

  DeclarationId Add(const SolvedValue& solved, bool denoted, ElementType carrier, ShapeFrom from) {
    const TypeNode& node = lattice_[solved.type];
    const Fact& fact = *solved.fact;
    Declaration declaration{.form = fact.form, .element = ElementOf(solved.type)};
    // Only a denotation can name a type that ONNX does not have.
    const bool is_custom = declaration.element == ElementType::kUndefined && !node.abstract;
    if (denoted || is_custom) {
      declaration.denotation = node.denotation;
    } else if (node.abstract || !fact.form.known()) {
      return {};
    }
    if (is_custom) declaration.element = carrier;

    if (declaration.element == ElementType::kUndefined &&
        !lattice_.IsSubtype(solved.type, lattice_.Find("tensor"))) {
      declaration.opaque_domain = dialect::kOpaqueDomain;
    } else if (fact.shape.ranked()) {
      declaration.shape_from = from;
      for (const Dim dim : fact.shape.dims()) declaration.dims.push_back(PlanDim(dim));
      if (from != ShapeFrom::kDims) declaration.withheld = ShapeText(declaration.dims);
    } else if (model_.conventions.has_shapes) {
      // ONNX's checker wants a rank on outputs. The declared sizes are not ours to vouch for.
      declaration.shape_from = ShapeFrom::kSourceRank;
    }
    return plan_.declarations.Add(std::move(declaration));
  }

  const Model& model_;
  const Lattice& lattice_;
  const Solution& solution_;
  Plan& plan_;
  IdVector<ValueId, bool> denoted_;
  absl::flat_hash_map<std::tuple<TypeId, const Fact*, bool, ElementType, ShapeFrom>, DeclarationId>
      shared_;
};

// An op such as BeamSearch reads its configuration from the sizes that its subgraphs declare.
void KeepConfiguringPorts(const Model& model, const Solution& solution, Plan& plan) {
  for (const GraphId id : model.graphs.ids()) {
    const Graph& graph = model.graphs[id];
    if (!graph.owner || model.OpOf(graph.owner).standard()) continue;
    for (const auto* ports : {&graph.inputs, &graph.outputs}) {
      for (const ValueId port : *ports) {
        if (port && !solution.values[port].fact->shape.ranked()) plan.kept_ports.emplace(id, port);
      }
    }
  }
}

}  // namespace

Plan PlanArtifact(const Compilation& compilation, const ArtifactRecord& earlier) {
  const Model& model = compilation.model;
  Plan plan{.stamps = StampsOf(compilation, earlier)};
  const IdVector<ValueId, bool> withheld = ValuesToWithhold(compilation);
  Declarer declarer(compilation, plan);
  plan.declared.Reserve(model.values.size());
  for (const ValueId value : model.values.ids()) {
    plan.declared.Add(declarer.Declare(value, withheld[value]));
  }
  KeepConfiguringPorts(model, compilation.solution, plan);
  return plan;
}

}  // namespace bbc::core
