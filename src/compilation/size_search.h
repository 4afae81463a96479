#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bindings/spec.h"
#include "dims/env.h"
#include "solve/solution.h"

namespace bbc::core {

using NamedSizes = std::map<std::string, std::int64_t>;

// "batch=1 and sequence=513"
std::string ToString(const NamedSizes& sizes);

// The conditions on the sizes that a model serves: what it requires and assumes, and what is bound.
std::vector<Cond> ServedSizes(const Spec& spec, const Solution& solution);

// Asks whether a condition holds at all the input sizes that meet some others.
class SizeSearch {
 public:
  SizeSearch(DimEnv& env, std::vector<Cond> given) : env_(env), given_(std::move(given)) {}

  bool Holds(Cond condition) const;
  // Sizes of the condition's own dims at which it fails, with no empty input if that can be had.
  // Nothing if none were found, or if more than the input sizes decides it.
  std::optional<NamedSizes> Breaking(Cond condition) const;

 private:
  DimEnv& env_;
  std::vector<Cond> given_;
};

}  // namespace bbc::core
