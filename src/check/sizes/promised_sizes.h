#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bindings/spec.h"
#include "solve/solution.h"

namespace bbc::core {

// `batch == 3 or sequence == 0` taken apart: any node runs on empty tensors.
struct UnlessEmpty {
  Cond condition;
  std::vector<SymbolId> empty;
};
UnlessEmpty SplitOffEmpty(DimEnv& env, Cond condition, absl::FunctionRef<bool(SymbolId)> may_go);

Cond AtSizes(Cond condition, const Witness& sizes);

// The input sizes that the bindings promise to serve. A dim that they leave out promises nothing.
class PromisedSizes {
 public:
  struct Entry {
    std::string name;  // As the spec spells it.
    DimSpec sizes;
    Dim formula;  // Unknown unless the dim is derived.
  };

  PromisedSizes(const Spec& spec, const Solution& solution);

  const std::map<SymbolId, Entry>& entries() const { return entries_; }
  bool IsBound(SymbolId symbol) const { return entries_.contains(symbol); }
  void Rebind(SymbolId symbol, const SizeRange& range);

  // What a requirement asks where the dims that are not bound are not empty. It names no derived
  // dim.
  UnlessEmpty Needed(Cond requirement) const;
  // Promised sizes at which the condition fails, whatever its other dims are.
  std::optional<Witness> Breaking(Cond condition) const;

 private:
  std::vector<Cond> Relations() const;
  std::optional<Witness> Search(Cond condition, std::vector<Cond> given) const;
  std::optional<Witness> FailingCorner(Cond condition, const std::vector<SymbolId>& symbols) const;
  std::optional<Witness> FailingEndOfDerived(Cond condition) const;

  DimEnv* env_;
  std::map<SymbolId, Entry> entries_;
  std::vector<Cond> kept_by_callers_;
};

}  // namespace bbc::core
