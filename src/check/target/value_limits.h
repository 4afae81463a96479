#pragma once

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "check/target/target_report.h"

namespace bbc::core {

// A target's `types`, `max_rank` and `static_shapes`.
class ValueLimits {
 public:
  ValueLimits(const Compilation& compilation, const Target& target, TargetReport& report);

  // A value is checked at the first site that has it.
  void CheckValue(TargetSite site);

 private:
  std::string_view NameAt(TargetSite site) const { return model_.values[site.value].name; }
  bool IsConstantParameter(ValueId id) const;
  void CheckType(TargetSite site, TypeId type);
  void CheckRank(TargetSite site, const Shape& shape, int max_rank);
  void CheckStatic(TargetSite site, const Shape& shape);
  void RefuseDataDependentSize(TargetSite site);
  void RefuseInputDim(TargetSite site, const InputDim& dim);

  const Model& model_;
  const Lattice& lattice_;
  const Solution& solution_;
  const Spec& spec_;
  const Target& target_;
  TargetReport& report_;

  TypeSet types_;
  absl::flat_hash_map<std::string_view, const InputDim*> input_dims_;
  absl::flat_hash_set<ValueId> checked_;
  absl::flat_hash_set<SymbolId> refused_symbols_;
};

}  // namespace bbc::core
