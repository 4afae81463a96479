#include "query/explain/inspect.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bindings/roles.h"
#include "check/runtime/runtime.h"
#include "dims/env.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "query/explain/lineage.h"
#include "query/explain/sample_sizes.h"

namespace bbc::core {
namespace {

// Counts the values by how well they are known, and traces each unknown to its first cause.
class UnknownTracer {
 public:
  explicit UnknownTracer(const Compilation& compilation)
      : model_(compilation.model),
        lattice_(compilation.lattice),
        solution_(compilation.solution),
        tensor_(lattice_.Find("tensor")),
        first_causes_(solution_.values.size()),
        unknown_arguments_(solution_.values.size()) {
    for (const Node& node : model_.nodes) {
      const BodyId callee = model_.ops[node.op].callee;
      if (!callee) continue;
      const std::vector<ValueId>& parameters = model_.GraphOf(callee).inputs;
      for (std::size_t i = 0; i < std::min(parameters.size(), node.inputs.size()); ++i) {
        ValueId& first = unknown_arguments_[parameters[i]];
        if (!first) first = FirstUnknownOf(node.inputs.subspan(i, 1));
      }
    }
  }

  void Fill(Inspection& inspection) {
    std::map<ValueId, std::size_t> victims;
    for (const ValueId value : solution_.values.ids()) {
      const DimStage stage = StageOfValue(value);
      if (stage == DimStage::kUnknown) {
        ++inspection.counts.unknown;
        ++victims[FirstOfSiblings(FirstCause(value))];
      } else {
        ++(stage == DimStage::kData ? inspection.counts.data_dependent : inspection.counts.exact);
      }
    }
    for (const auto& [cause, count] : victims) {
      inspection.unknowns.push_back(
          {.place = PlaceOf(model_, cause), .reason = Reason(cause), .values = count});
    }
    std::ranges::stable_sort(inspection.unknowns, std::greater(), &UnknownCause::values);
  }

 private:
  bool HasOpenType(ValueId value) const { return lattice_[solution_.values[value].type].abstract; }

  DimStage StageOfValue(ValueId value) const {
    const SolvedValue& solved = solution_.values[value];
    if (solved.poisoned || HasOpenType(value)) return DimStage::kUnknown;
    const bool has_shape = lattice_.IsSubtype(solved.type, tensor_);
    return has_shape ? solved.fact->shape.stage() : DimStage::kConstant;
  }

  ValueId FirstUnknownOf(std::span<const ValueId> values) const {
    const auto found = std::ranges::find_if(
        values, [&](ValueId value) { return value && StageOfValue(value) == DimStage::kUnknown; });
    return found == values.end() ? ValueId() : *found;
  }

  // An unknown value that this one follows from, if any.
  ValueId Blamed(ValueId id) const {
    const Value& value = model_.values[id];
    if (!value.producer) {
      if (value.kind != ValueKind::kInput) return {};
      if (!model_.graphs[value.graph].owner) return unknown_arguments_[id];
      return FirstUnknownOf({{FeedingOperand(model_, id)}});
    }
    const Node& node = model_.nodes[value.producer];
    if (solution_.unknown_ops.contains(node.op)) return {};
    if (const ValueId operand = FirstUnknownOf(node.inputs)) return operand;
    return FirstUnknownOf(ReturnedValues(model_, id));
  }

  // The results of one node are one cause.
  ValueId FirstOfSiblings(ValueId value) const {
    const NodeId producer = model_.values[value].producer;
    return producer ? FirstUnknownOf(model_.nodes[producer].outputs) : value;
  }

  ValueId FirstCause(ValueId value) {
    std::vector<ValueId> path;
    while (!first_causes_[value]) {
      first_causes_[value] = value;  // Also ends the walk in a model with a cycle.
      path.push_back(value);
      if (const ValueId blamed = Blamed(value)) value = blamed;
    }
    const ValueId cause = first_causes_[value];
    for (const ValueId step : path) first_causes_[step] = cause;
    return cause;
  }

  std::string Reason(ValueId id) const {
    const SolvedValue& solved = solution_.values[id];
    const Value& value = model_.values[id];
    if (solved.poisoned) return "an error leaves it unknown";
    if (solved.unreached) return "it is in a branch or function that never runs";
    if (!value.producer) return InputReason(id);
    if (solution_.unknown_ops.contains(model_.nodes[value.producer].op)) {
      return fmt::format("`{}` has no rule; describe it under `ops` in spec.json",
                         QualifiedName(model_.OpOf(value.producer)));
    }
    const auto given = solution_.first_unknowns.find(value.producer);
    if (given != solution_.first_unknowns.end()) return std::string(given->second);
    if (HasOpenType(id)) return "nothing settles its type";
    return !model_.conventions.has_shapes ? "a recording does not give its shape"
                                          : "its shape could not be derived";
  }

  std::string InputReason(ValueId id) const {
    const Graph& graph = model_.graphs[model_.values[id].graph];
    if (graph.owner) return "it changes from one iteration to the next";
    if (graph.body != model_.main && model_.main) {
      return "the calls of the function pass different or unknown operands";
    }
    return fmt::format("the input has no {}; give one under `inputs` in spec.json",
                       HasOpenType(id) ? "concrete type" : "shape");
  }

  const Model& model_;
  const Lattice& lattice_;
  const Solution& solution_;
  TypeId tensor_;
  IdVector<ValueId, ValueId> first_causes_;
  IdVector<ValueId, ValueId> unknown_arguments_;  // By parameter: the first that a call passes.
};

std::vector<SlotUse> SlotUses(const Compilation& compilation) {
  std::vector<SlotUse> uses;
  for (std::size_t i = 0; i < compilation.slots.bound.size(); ++i) {
    const Slot& slot = compilation.spec.slots[i];
    uses.push_back({.name = slot.name,
                    .role = std::string(RoleName(slot.role)),
                    .component = slot.component,
                    .storage = slot.storage,
                    .nodes = compilation.slots.bound[i].nodes.size()});
  }
  return uses;
}

void AddVersions(const Compilation& compilation, Inspection& inspection) {
  const Model& model = compilation.model;
  inspection.ir_version = model.ir_version;
  if (!model.main) return;
  for (const auto [domain, version] : model.bodies[model.main].imports) {
    inspection.opsets[std::string(domain)] = version;
  }
  if (std::ranges::any_of(compilation.solution.values, &SolvedValue::poisoned)) return;
  const ReleaseRange range = ReleasesThatRun(compilation);
  RuntimeRange& shown =
      inspection.onnxruntime.emplace(RuntimeRange{.limits = range.limits, .text = ToString(range)});
  for (const Release release : range.releases) shown.releases.push_back(ToString(release));
}

}  // namespace

Inspection InspectCompilation(const Compilation& compilation) {
  Inspection inspection{.slots = SlotUses(compilation),
                        .sample_sizes = SampleSizes(compilation),
                        .profile = ProfileOf(compilation)};
  UnknownTracer(compilation).Fill(inspection);
  AddVersions(compilation, inspection);
  return inspection;
}

}  // namespace bbc::core
