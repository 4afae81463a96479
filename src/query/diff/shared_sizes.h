#pragma once

#include <map>
#include <string>
#include <string_view>

#include "dims/env.h"
#include "solve/solution.h"

namespace bbc::core {

// The sizes of two models as formulas of the old one's input dims. A dim of the new model is known
// by where it stands in the inputs, so its name does not matter.
class SharedSizes {
 public:
  explicit SharedSizes(const Solution& old_solution);

  DimEnv& env() { return env_; }

  // The new model's `dim` is `size` from now on, if it is a symbol that has no meaning yet.
  void Bind(const Solution& new_solution, Dim dim, Dim size);

  // Each is unknown if the input dims that the two models share do not decide it.
  Dim OfOld(Dim dim) { return env_.ParseDim(ToString(dim)).value_or(Dim()); }
  Cond OfOld(Cond condition) { return env_.ParseCond(ToString(condition)).value_or(Cond()); }
  Dim OfNew(Dim dim) { return env_.ParseDim(Translated(ToString(dim))).value_or(Dim()); }
  Cond OfNew(Cond condition) {
    return env_.ParseCond(Translated(ToString(condition))).value_or(Cond());
  }

 private:
  std::string Translated(std::string_view formula) const;

  DimEnv env_;
  std::map<std::string, Dim, std::less<>> meanings_;
};

}  // namespace bbc::core
