#include "compilation/data_dims.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "dims/size_range.h"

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

bool HasDataSymbols(const DimEnv& env) {
  for (std::size_t i = 0; i < env.symbol_count(); ++i) {
    if (env.symbol(SymbolId(i)).stage == DimStage::kData) return true;
  }
  return false;
}

}  // namespace

std::map<SymbolId, ValueId> DataDimsOf(const Model& model, const Solution& solution) {
  std::map<SymbolId, ValueId> sources;
  if (!HasDataSymbols(*solution.env)) return sources;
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

std::vector<Cond> PromisesAboutData(const Spec& spec, const Solution& solution) {
  std::vector<Cond> promises;
  for (const auto& [name, sizes] : spec.dims) {
    const SymbolId symbol = solution.env->FindSymbol(name);
    if (!symbol || FindPromise(spec, solution, symbol) == nullptr) continue;
    const Dim dim = solution.env->SymbolDim(symbol);
    std::ranges::copy(Within(dim, sizes.range()), std::back_inserter(promises));
    const Dim formula = InputFormula(solution, sizes.formula);
    if (formula.known()) promises.push_back(Eq(dim, formula));
  }
  return promises;
}

}  // namespace bbc::core
