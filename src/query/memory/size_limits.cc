#include "query/memory/size_limits.h"

#include <algorithm>
#include <vector>

#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "dims/effort.h"

namespace bbc::core {

SizeLimits::SizeLimits(const Compilation& compilation, const InputSizes* sizes)
    : compilation_(compilation), sizes_(sizes), env_(*compilation.solution.env) {}

std::optional<std::int64_t> SizeLimits::Most(Dim dim) {
  if (StageOf(dim) == DimStage::kUnknown) return std::nullopt;
  if (dim.constant()) return dim.constant();
  if (sizes_ != nullptr) {
    const std::optional<std::int64_t> exact = sizes_->SizeOf(dim);
    if (exact || StageOf(dim) <= DimStage::kInput) return exact;
  }
  LearnOnce();
  // Ranges are loose for a formula that also subtracts, as padding does. Most of those still rise.
  const std::optional<std::int64_t> bound = Bounds(dim).max;
  const std::optional<std::int64_t> top = Evaluate(dim, [&](SymbolId id) { return Top(id); });
  return top && (!bound || *top < *bound) && Proves(Le(dim, *top)) ? top : bound;
}

bool SizeLimits::OverflowsAtTop(Dim dim) {
  LearnOnce();
  return Overflows(dim, [&](SymbolId id) { return Top(id); });
}

bool SizeLimits::Proves(Cond condition) {
  LearnOnce();
  return Prove(condition) == Truth::kYes;
}

SymbolId SizeLimits::UnboundedSymbol(Dim dim) {
  LearnOnce();
  SymbolId found;
  // A symbol is bounded by earlier ones, so this ends.
  while (true) {
    const std::vector<SymbolId> symbols = SymbolsOf(dim);
    const auto open = std::ranges::find_if(symbols, [&](SymbolId id) {
      return env_.symbol(id).stage != DimStage::kUnknown && !Top(id);
    });
    if (open == symbols.end() || (found && *open >= found)) return found;
    found = *open;
    dim = env_.symbol(found).max;
  }
}

void SizeLimits::LearnOnce() {
  if (learned_) return;
  // So that an answer does not depend on the questions before it.
  env_.effort().Grant(Effort::kMost);
  std::vector<Cond> facts = BoundRanges(compilation_.spec, compilation_.solution);
  for (const SymbolId id : IdRange<SymbolId>(0, sizes_ == nullptr ? 0 : env_.symbol_count())) {
    if (const auto size = sizes_->SizeOf(id)) facts.push_back(Eq(env_.SymbolDim(id), *size));
  }
  const std::vector<Cond> promises = PromisesAboutData(compilation_.spec, compilation_.solution);
  facts.insert(facts.end(), promises.begin(), promises.end());
  learned_.emplace(env_);
  for (const Cond fact : facts) env_.Learn(fact);
}

}  // namespace bbc::core
