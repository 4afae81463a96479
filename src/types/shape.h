#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "dims/dim.h"

namespace bbc::core {

using Dims = absl::InlinedVector<Dim, 6>;
using Ints = absl::InlinedVector<std::int64_t, 6>;

class Shape {
 public:
  Shape() = default;  // Unknown rank.
  Shape(Dims dims) : dims_(std::move(dims)), ranked_(true) {}
  Shape(std::initializer_list<Dim> dims) : dims_(dims), ranked_(true) {}
  static Shape Scalar() { return Dims(); }
  static Shape OfRank(int rank) { return Dims(rank); }
  static Shape Of(std::span<const std::int64_t> sizes) { return Dims(sizes.begin(), sizes.end()); }

  bool ranked() const { return ranked_; }
  int rank() const { return static_cast<int>(dims_.size()); }  // 0 if not ranked.
  const Dims& dims() const { return dims_; }

  // A negative axis counts from the end. Unknown if there is no such axis, or no known rank.
  Dim operator[](std::int64_t axis) const {
    if (axis < 0) axis += rank();
    return axis >= 0 && axis < rank() ? dims_[axis] : Dim();
  }
  // A copy with one dim replaced; unchanged if there is no such axis.
  Shape With(std::int64_t axis, Dim size) const;

  Dim ElementCount() const;
  // The sizes, if all are constants.
  std::optional<Ints> Static() const;
  // The latest stage of any dim; kUnknown without a rank.
  DimStage stage() const;

  bool operator==(const Shape&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Shape& shape) {
    return H::combine(std::move(state), shape.dims_, shape.ranked_);
  }

 private:
  Dims dims_;
  bool ranked_ = false;
};

// What holds of a value that has either shape.
Shape Join(const Shape& a, const Shape& b);

// "[batch, 3]", or "[...]" without a rank.
std::string ToString(const Shape& shape);
inline std::string format_as(const Shape& shape) { return ToString(shape); }

}  // namespace bbc::core
