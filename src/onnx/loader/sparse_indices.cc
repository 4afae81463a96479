#include "onnx/loader/sparse_indices.h"

#include <cstddef>
#include <variant>
#include <vector>

#include "base/checked.h"
#include "base/text.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "onnx/format/tags.h"
#include "onnx/format/tensor_data.h"

namespace bbc::core {
namespace {

std::optional<std::string> FindIndexOutside(const std::vector<Number>& indices, bool by_axis,
                                            std::span<const std::int64_t> dims) {
  const std::int64_t count = CheckedProduct(dims).value_or(0);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::int64_t index = std::get<std::int64_t>(indices[i]);
    const std::int64_t size = by_axis ? dims[i % dims.size()] : count;
    if (index >= 0 && index < size) continue;
    return by_axis ? fmt::format("has the sparse index {} on axis {}, whose size is {}", index,
                                 i % dims.size(), size)
                   : fmt::format("has the sparse index {}, but only {}", index,
                                 Counted(size, "element"));
  }
  return std::nullopt;
}

}  // namespace

// ONNX's checker also wants i64 indices in ascending order, but ONNX Runtime runs without that.
std::optional<std::string> FindSparseFault(std::string_view encoded,
                                           std::span<const std::int64_t> dims,
                                           const WeightFiles& files) {
  const Ints values = DecodeTensor(FindField(encoded, tags::kSparseValues)).dims;
  if (values.size() != 1) {
    return fmt::format("has sparse values of the shape {}, which must be a list", values);
  }
  const std::string_view encoded_indices = FindField(encoded, tags::kSparseIndices);
  if (encoded_indices.empty()) {
    if (values[0] == 0) return std::nullopt;
    return fmt::format("has {} and no indices", Counted(values[0], "sparse value"));
  }
  const TensorFields indices = DecodeTensor(encoded_indices);
  const ElementType type =
      ElementTypeFromCode(indices.element_code).value_or(ElementType::kUndefined);
  if (!IsInteger(type) || !IsSigned(type) || BitWidth(type) < 8) {
    return fmt::format("has sparse indices of the type {}, which must be i64", NameOf(type));
  }
  const Ints by_axis = {values[0], std::ssize(dims)};
  if (indices.dims != values && indices.dims != by_axis) {
    return fmt::format("has sparse indices of the shape {}, which must be {} or {}", indices.dims,
                       values, by_axis);
  }
  return FindIndexOutside(ReadNumbers(encoded_indices, files).value_or(std::vector<Number>()),
                          indices.dims == by_axis, dims);
}

}  // namespace bbc::core
