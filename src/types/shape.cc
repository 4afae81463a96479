#include "types/shape.h"

#include <algorithm>

#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {

Shape Shape::With(std::int64_t axis, Dim size) const {
  Shape result = *this;
  if (axis < 0) axis += rank();
  if (axis >= 0 && axis < rank()) result.dims_[axis] = size;
  return result;
}

Dim Shape::ElementCount() const { return ranked_ ? Product(dims_) : Dim(); }

std::optional<Ints> Shape::Static() const {
  if (!ranked_) return std::nullopt;
  Ints sizes;
  for (const Dim dim : dims_) {
    const std::optional<std::int64_t> size = dim.constant();
    if (!size) return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

DimStage Shape::stage() const {
  DimStage latest = ranked_ ? DimStage::kConstant : DimStage::kUnknown;
  for (const Dim dim : dims_) latest = std::max(latest, StageOf(dim));
  return latest;
}

Shape Join(const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked() || a.rank() != b.rank()) return {};
  Dims dims = a.dims();
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (dims[axis] != b[axis]) dims[axis] = Dim();
  }
  return dims;
}

std::string ToString(const Shape& shape) {
  return shape.ranked() ? fmt::format("[{}]", fmt::join(shape.dims(), ", ")) : "[...]";
}

}  // namespace bbc::core
