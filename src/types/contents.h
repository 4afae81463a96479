#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dims/dim.h"

namespace bbc::core {

// A float computed from sizes: the one nearest to numerator / denominator.
struct Ratio {
  Dim numerator;
  Dim denominator = 1;
  // Rounded twice, so it may be a neighbour of the nearest. It lies between the same two integers.
  bool drifted = false;

  bool operator==(const Ratio&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Ratio& ratio) {
    return H::combine(std::move(state), ratio.numerator, ratio.denominator, ratio.drifted);
  }
};

// One element of a tensor: an integer, a bool, a constant float or a symbolic one.
// The default, an unknown Dim, is an unknown element of any type.
using Element = std::variant<Dim, Cond, double, Ratio>;

// What is known of the elements of a tensor.
struct Contents {
  // All of them in row-major order or, if `uniform`, the one value that all have. May be empty.
  std::vector<Element> elements;
  bool uniform = false;
  // Of an integer tensor that is not empty: values that some element really has, and none passes.
  Dim least;
  Dim greatest;

  bool operator==(const Contents&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Contents& contents) {
    return H::combine(std::move(state), contents.elements, contents.least, contents.greatest);
  }
};

// Rewrites every dim and condition in some structure.
struct DimMapper {
  absl::FunctionRef<Dim(Dim)> dim;
  absl::FunctionRef<Cond(Cond)> cond;
};
Contents MapDims(Contents contents, const DimMapper& mapper);

// What holds of a tensor that has either contents.
Contents Join(const Contents& a, const Contents& b);

}  // namespace bbc::core
