#include "query/describe.h"

#include <string>
#include <utility>

#include "check/data/element_ranges.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

static_assert(static_cast<int>(Stage::kUnknown) == static_cast<int>(DimStage::kUnknown));

Dimension PublicDim(Dim dim) {
  return {dim.constant(), ToString(dim), static_cast<Stage>(StageOf(dim))};
}

void AddElementBounds(const Compilation& compilation, ValueId input, bbc::Value& described) {
  if (const ElementRange* range = FindElementRange(compilation.solution, input)) {
    described.elements = {.min = PublicDim(range->min),
                          .max = PublicDim(range->max),
                          .place = range->node ? PlaceOf(compilation.model, range->node) : Place()};
  }
  if (const InputSpec* promise = FindElementPromise(compilation, input)) {
    described.promised_elements = {.min = PublicDim(promise->elements->min),
                                   .max = PublicDim(promise->elements->max),
                                   .place = promise->place};
  }
}

std::vector<Dimension> PublicShape(const Shape& shape) {
  std::vector<Dimension> dims;
  for (const Dim dim : shape.dims()) dims.push_back(PublicDim(dim));
  return dims;
}

template <typename PublicDim>
void AddBound(const DimSpec& bound, PublicDim& dim) {
  if (bound.ranged()) dim.range = bound.range();
  dim.formula = bound.formula;
}

std::vector<bbc::DataDim> PublicDataDims(const Compilation& compilation) {
  const Solution& solution = compilation.solution;
  std::vector<bbc::DataDim> dims;
  for (const auto& [id, value] : DataDimsOf(compilation.model, solution)) {
    const Symbol& symbol = solution.env->symbol(id);
    dims.push_back({.name = symbol.name,
                    .min = ToString(symbol.min),
                    .max = symbol.max.known() ? ToString(symbol.max) : "",
                    .value = std::string(compilation.model.values[value].name),
                    .place = PlaceOf(compilation.model, value)});
    if (const DimSpec* promise = FindPromise(compilation.spec, solution, id)) {
      AddBound(*promise, dims.back());
    }
  }
  return dims;
}

// With all that its type and shape decide.
bbc::Value UnnamedValue(const Compilation& compilation, ValueId value) {
  const SolvedValue& solved = compilation.solution.values[value];
  const TypeNode& type = compilation.lattice[solved.type];
  bbc::Value described{.type = {type.id, type.parent, type.abstract, type.ffi_name, type.wire_hash,
                                type.denotation, BitWidth(ElementOf(solved.type))},
                       .text = DescribeValue(compilation.lattice, compilation.solution, value)};
  if (solved.fact != nullptr && solved.fact->shape.ranked()) {
    described.shape = PublicShape(solved.fact->shape);
    described.stage = static_cast<Stage>(solved.fact->shape.stage());
  }
  return described;
}

// Adds what values of one type and shape do not share.
bbc::Value Individual(bbc::Value described, const Compilation& compilation, ValueId value) {
  const Model& model = compilation.model;
  described.index = value.index();
  described.name = model.values[value].name;
  described.place = PlaceOf(model, value);
  if (model.IsMainInput(value)) AddElementBounds(compilation, value, described);
  return described;
}

}  // namespace

bbc::Value PublicValue(const Compilation& compilation, ValueId value) {
  return Individual(UnnamedValue(compilation, value), compilation, value);
}

bbc::Value ValueDescriber::Describe(const Compilation& compilation, ValueId value) {
  const SolvedValue& solved = compilation.solution.values[value];
  const std::pair key(solved.type, solved.fact);
  auto entry = typed_.find(key);
  if (entry == typed_.end()) entry = typed_.emplace(key, UnnamedValue(compilation, value)).first;
  return Individual(entry->second, compilation, value);
}

bbc::Signature SignatureOf(const Compilation& compilation) {
  bbc::Signature signature;
  if (const Graph* graph = EntryGraph(compilation.model)) {
    for (const ValueId input : graph->inputs) {
      signature.inputs.push_back(PublicValue(compilation, input));
    }
    for (const ValueId output : graph->outputs) {
      if (output) signature.outputs.push_back(PublicValue(compilation, output));
    }
  }
  for (const InputDim& dim : compilation.solution.input_dims) {
    signature.dims.push_back({.name = dim.name,
                              .declared_name = dim.declared_name,
                              .input = std::string(compilation.model.values[dim.input].name),
                              .axis = dim.axis,
                              .fixed = dim.dim.constant()});
    const BoundDim* bound = FindBoundDim(compilation.spec, dim);
    if (bound != nullptr && !dim.dim.constant()) AddBound(bound->second, signature.dims.back());
  }
  signature.data_dims = PublicDataDims(compilation);
  return signature;
}

ValueId SourceOfDim(const Compilation& compilation, std::string_view name) {
  const Solution& solution = compilation.solution;
  for (const InputDim& dim : solution.input_dims) {
    if (!name.empty() && (dim.name == name || dim.declared_name == name)) return dim.input;
  }
  const std::map<SymbolId, ValueId> sources = DataDimsOf(compilation.model, solution);
  const auto source = sources.find(solution.env->FindSymbol(name));
  return source == sources.end() ? ValueId() : source->second;
}

std::vector<Condition> PublicConditions(const Model& model,
                                        std::span<const SizeCondition> conditions) {
  std::vector<Condition> described;
  for (const SizeCondition& entry : conditions) {
    described.push_back({.text = ToString(entry.condition),
                         .place = entry.node ? PlaceOf(model, entry.node) : Place{model.file}});
  }
  return described;
}

const Graph* EntryGraph(const Model& model) {
  if (model.bodies.empty()) return nullptr;
  return &model.GraphOf(model.main ? model.main : BodyId(0));
}

}  // namespace bbc::core
