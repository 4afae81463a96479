#pragma once

#include <cstdint>
#include <optional>

#include "check/calls/input_sizes.h"
#include "compilation/compilation.h"
#include "compilation/learning_scope.h"
#include "dims/env.h"

namespace bbc::core {

// How large dims can get: at given input sizes or, without any, within the bound ranges. While one
// lives, the solution's DimEnv takes those as true, and so simplifies what is built in it.
class SizeLimits {
 public:
  SizeLimits(const Compilation& compilation, const InputSizes* sizes);

  // A size that the dim never passes. Nothing if none was found.
  std::optional<std::int64_t> Most(Dim dim);
  // Whether it overflows with each of its symbols at its most.
  bool OverflowsAtTop(Dim dim);
  bool Proves(Cond condition);
  // A symbol without a bound, from which the dim's lack of one stems. None if it has no such.
  SymbolId UnboundedSymbol(Dim dim);

 private:
  // At given sizes, most dims need none of this.
  void LearnOnce();
  std::optional<std::int64_t> Top(SymbolId id) const { return Bounds(env_.SymbolDim(id)).max; }

  const Compilation& compilation_;
  const InputSizes* sizes_;
  DimEnv& env_;
  std::optional<LearningScope> learned_;
};

}  // namespace bbc::core
