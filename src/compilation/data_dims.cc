#include "compilation/data_dims.h"

#include <algorithm>
#include <set>

namespace bbc::core {
namespace {

std::set<SymbolId> DataSymbolsInShape(const Solution& solution, ValueId value) {
  std::set<SymbolId> symbols;
  const Fact* fact = value ? solution.values[value].fact : nullptr;
  if (fact == nullptr) return symbols;
  for (const Dim dim : fact->shape.dims()) {
    if (StageOf(dim) < DimStage::kData) continue;
    for (const SymbolId id : SymbolsOf(dim)) {
      if (solution.env->symbol(id).stage == DimStage::kData) symbols.insert(id);
    }
  }
  return symbols;
}

}  // namespace

std::map<SymbolId, ValueId> DataDimsOf(const Model& model, const Solution& solution) {
  std::map<SymbolId, ValueId> sources;
  std::set<SymbolId> settled;
  for (const ValueId value : solution.values.ids()) {
    const NodeId producer = model.values[value].producer;
    for (const SymbolId symbol : DataSymbolsInShape(solution, value)) {
      sources.emplace(symbol, value);
      const auto has_it = [&](ValueId operand) {
        return DataSymbolsInShape(solution, operand).contains(symbol);
      };
      if (settled.contains(symbol) || !producer ||
          std::ranges::any_of(model.nodes[producer].inputs, has_it)) {
        continue;
      }
      sources[symbol] = value;
      settled.insert(symbol);
    }
  }
  return sources;
}

const DimSpec* FindPromise(const Spec& spec, const Solution& solution, SymbolId symbol) {
  const Symbol& declared = solution.env->symbol(symbol);
  const auto entry = spec.dims.find(declared.name);
  if (declared.stage != DimStage::kData || entry == spec.dims.end()) return nullptr;
  return &entry->second;
}

}  // namespace bbc::core
