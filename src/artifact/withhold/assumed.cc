#include "artifact/withhold/assumed.h"

#include <optional>

#include "absl/container/flat_hash_map.h"

namespace bbc::core {
namespace {

// What each name that is published stands for at every size.
class Meanings {
 public:
  explicit Meanings(const DimEnv& env) : env_(env) {}

  // A formula that is true somewhere at every size keeps that meaning.
  void KeepTrueOnes(const Shape& assumed, const Shape& certain) {
    if (assumed.rank() != certain.rank()) return;
    for (int axis = 0; axis < assumed.rank(); ++axis) {
      if (StageOf(certain[axis]) == DimStage::kInput &&
          assumed[axis] == Translated(certain[axis])) {
        meanings_.emplace(assumed[axis], certain[axis]);
      }
    }
  }

  bool Admit(const Shape& assumed, const Shape& certain) {
    if (!assumed.ranked()) return true;
    if (!certain.ranked() || assumed.rank() != certain.rank()) return false;
    for (int axis = 0; axis < assumed.rank(); ++axis) {
      if (!Admit(assumed[axis], certain[axis])) return false;
    }
    return true;
  }

 private:
  bool Admit(Dim assumed, Dim certain) {
    if (!assumed.known()) return true;
    if (assumed.constant()) return assumed == certain;
    return certain.known() && meanings_.emplace(assumed, certain).first->second == certain;
  }

  Dim Translated(Dim certain) {
    const auto [entry, is_new] = translated_.try_emplace(certain);
    if (is_new) {
      entry->second =
          Substitute(certain, [&](SymbolId id) { return std::optional(env_.SymbolDim(id)); });
    }
    return entry->second;
  }

  const DimEnv& env_;
  absl::flat_hash_map<Dim, Dim> meanings_;
  absl::flat_hash_map<Dim, Dim> translated_;
};

}  // namespace

std::vector<ValueId> MisleadingOutsideAssumptions(const Compilation& compilation) {
  const Solution& assumed = compilation.solution;
  const Solution& certain = compilation.certain();
  if (assumed.assumptions.empty()) return {};
  Meanings meanings(*assumed.env);
  for (const ValueId id : assumed.values.ids()) {
    meanings.KeepTrueOnes(assumed.values[id].fact->shape, certain.values[id].fact->shape);
  }
  std::vector<ValueId> misleading;
  for (const ValueId id : assumed.values.ids()) {
    if (!assumed.values[id].unreached &&
        !meanings.Admit(assumed.values[id].fact->shape, certain.values[id].fact->shape)) {
      misleading.push_back(id);
    }
  }
  return misleading;
}

}  // namespace bbc::core
