#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "dims/dim.h"
#include "types/shape.h"

namespace bbc::core {

// A sum of products of dims. Unlike a Dim it multiplies nothing out, so it has no cap on its size.
class ProductSum {
 public:
  // Adds `times` the product of the factors, which are all known.
  void Add(std::int64_t times, std::span<const Dim> factors);

  bool empty() const { return terms_.empty() && !overflowed_; }
  std::string Text() const;
  // Nothing if a factor has no size, and on overflow.
  std::optional<std::int64_t> Total(
      absl::FunctionRef<std::optional<std::int64_t>(Dim)> size_of) const;

 private:
  absl::flat_hash_map<Dims, std::int64_t> terms_;  // The factors that are no constants.
  bool overflowed_ = false;
};

}  // namespace bbc::core
