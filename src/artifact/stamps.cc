#include "artifact/stamps.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "artifact/declared_ranks.h"
#include "artifact/record.h"
#include "artifact/size_tensors.h"
#include "artifact/stored.h"
#include "bindings/write_spec.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "ir/locate.h"
#include "slots/stamp_plan.h"

namespace bbc::core {
namespace {

constexpr std::string_view kRequiresKey = "bbc.requires";
constexpr std::string_view kAssumesKey = "bbc.assumes";
constexpr std::string_view kBoundsKey = "bbc.bounds";

ArtifactRecord::Origin RecordedOrigin(const Model& model, NodeId id) {
  if (!id) return {};
  const Node& node = model.nodes[id];
  const auto output = std::ranges::find_if(node.outputs, [](ValueId v) { return bool(v); });
  return {.function = std::string(model.bodies[model.BodyOf(id)].name),
          .node = std::string(node.name),
          .op = QualifiedName(model.OpOf(id)),
          .output = std::string(output == node.outputs.end() ? "" : model.values[*output].name)};
}

std::vector<ArtifactRecord::Condition> RecordedConditions(
    const Model& model, std::span<const SizeCondition> conditions) {
  std::vector<ArtifactRecord::Condition> recorded;
  for (const SizeCondition& entry : conditions) {
    recorded.push_back({ToString(entry.condition), RecordedOrigin(model, entry.node)});
  }
  return recorded;
}

std::vector<ArtifactRecord::DataDim> RecordedDataDims(const Model& model,
                                                      const Solution& solution) {
  const auto text = [](Dim bound) { return bound.known() ? ToString(bound) : ""; };
  std::vector<ArtifactRecord::DataDim> dims;
  for (const auto& [id, value] : DataDimsOf(model, solution)) {
    const Symbol& symbol = solution.env->symbol(id);
    dims.push_back({symbol.name, text(symbol.min), text(symbol.max)});
  }
  return dims;
}

// An artifact has lost its fixed dims and the spelling of the others: its record restores both.
std::vector<ArtifactRecord::InputDim> RecordedInputDims(const Compilation& compilation,
                                                        RecordedDims earlier_dims) {
  std::map<std::string_view, ArtifactRecord::InputDim> by_name;
  for (const InputDim& dim : compilation.solution.input_dims) {
    by_name[dim.name] = {dim.name, dim.declared_name,
                         std::string(compilation.model.values[dim.input].name), dim.axis,
                         dim.dim.constant()};
  }
  std::vector<ArtifactRecord::InputDim> dims;
  for (const ArtifactRecord::InputDim& earlier : earlier_dims) {
    if (auto entry = by_name.extract(earlier.name)) {
      dims.push_back(std::move(entry.mapped()));
      dims.back().declared_name = earlier.declared_name;
    } else if (earlier.fixed) {
      dims.push_back(earlier);
    }
  }
  for (const InputDim& dim : compilation.solution.input_dims) {
    if (auto entry = by_name.extract(dim.name)) dims.push_back(std::move(entry.mapped()));
  }
  return dims;
}

void RecordKept(const KeptRequirements& kept, ArtifactRecord& record) {
  record.simplified = true;
  record.promised_ranges = kept.ranges;
  for (std::size_t i = 0; i < kept.requirements.size(); ++i) {
    const Place& origin = kept.requirements[i].origin;
    record.requirements[i].origin = {origin.function, origin.node, origin.op, origin.value};
  }
}

ArtifactRecord RecordOf(const Compilation& compilation, const ArtifactRecord& earlier) {
  const Model& model = compilation.model;
  const Solution& solution = compilation.solution;
  ArtifactRecord record{.requirements = RecordedConditions(model, solution.requirements),
                        .assumptions = RecordedConditions(model, solution.assumptions),
                        .input_dims = RecordedInputDims(compilation, earlier.input_dims),
                        .data_dims = RecordedDataDims(model, solution),
                        .permissive = compilation.permissive,
                        .declared_ranks = DeclaredRanksOf(compilation, earlier.declared_ranks)};
  if (compilation.kept) RecordKept(*compilation.kept, record);
  for (const ElementRange& range : solution.element_ranges) {
    record.element_ranges.push_back({std::string(model.values[range.input].name),
                                     ToString(range.min), ToString(range.max),
                                     RecordedOrigin(model, range.node)});
  }
  record.bindings = WriteSpec(WithDimIdentifiers(compilation.spec, record.input_dims));
  record.size_tensors = RecordSizeTensors(model, solution);
  return record;
}

void StampConditionLines(std::string_view key,
                         std::span<const ArtifactRecord::Condition> conditions, Stamps& stamps) {
  std::string lines;
  for (const ArtifactRecord::Condition& condition : conditions) {
    if (!lines.empty()) lines += '\n';
    lines += condition.text;
  }
  stamps.replaced_keys.emplace_back(key);
  if (!lines.empty()) stamps.metadata.emplace_back(key, std::move(lines));
}

}  // namespace

Stamps StampsOf(const Compilation& compilation, const ArtifactRecord& earlier) {
  Stamps stamps = PlanStamps(compilation).stamps;
  const ArtifactRecord record = RecordOf(compilation, earlier);
  StampConditionLines(kRequiresKey, record.requirements, stamps);
  StampConditionLines(kAssumesKey, record.assumptions, stamps);
  std::vector<ArtifactRecord::Condition> bounds;
  for (const Cond bound : BoundRanges(compilation.spec, compilation.solution)) {
    bounds.push_back({.text = ToString(bound)});
  }
  StampConditionLines(kBoundsKey, bounds, stamps);
  stamps.replaced_keys.emplace_back(kRecordKey);
  stamps.metadata.emplace_back(kRecordKey, EncodeRecord(record));
  return stamps;
}

}  // namespace bbc::core
