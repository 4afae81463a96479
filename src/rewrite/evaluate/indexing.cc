// Ops that pick elements by indices or by a mask.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "rewrite/evaluate/kernels.h"

namespace bbc::core::rewrite {
namespace {

constexpr std::int64_t kLargestMask = std::int64_t{1} << 20;

std::optional<std::int64_t> IndexInto(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size) return std::nullopt;
  return index < 0 ? index + size : index;
}

std::string_view Run(const Dense& source, std::int64_t first, std::int64_t count) {
  return source.bytes().substr(first * source.width(), count * source.width());
}

// For each tuple of `indices`, where its block of `data` starts.
std::optional<std::vector<std::int64_t>> BlockStarts(const Dense& data, const Dense& indices) {
  const std::int64_t length = indices.rank() > 0 ? indices.dims().back() : 0;
  if (length < 1 || length > data.rank()) return std::nullopt;
  const Ints strides = StridesOf(data.dims());
  std::vector<std::int64_t> starts(indices.count() / length);
  for (std::int64_t i = 0; i < indices.count(); ++i) {
    const auto index = IndexInto(indices.IntAt(i), data.dims()[i % length]);
    if (!index) return std::nullopt;
    starts[i / length] += *index * strides[i % length];
  }
  return starts;
}

}  // namespace

Computed RunGather(const Call& call) {
  const Dense& data = *call[0];
  const Dense& indices = *call[1];
  const std::optional<int> axis = call.Axis(0);
  if (!axis || data.count() == 0) return std::nullopt;
  const std::int64_t size = data.dims()[*axis];
  const std::int64_t block = CountOf(data.dims(), *axis + 1);
  std::string bytes;
  for (std::int64_t row = 0; row < CountOf(data.dims(), 0, *axis); ++row) {
    for (std::int64_t i = 0; i < indices.count(); ++i) {
      const auto index = IndexInto(indices.IntAt(i), size);
      if (!index) return std::nullopt;
      bytes += Run(data, ((row * size) + *index) * block, block);
    }
  }
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunGatherElements(const Call& call) {
  const Dense& data = *call[0];
  const Dense& indices = *call[1];
  const std::optional<int> axis = call.Axis(0);
  if (!axis || indices.rank() != data.rank()) return std::nullopt;
  const Ints from = StridesOf(data.dims());
  const Ints to = StridesOf(indices.dims());
  std::string bytes;
  for (std::int64_t i = 0; i < indices.count(); ++i) {
    std::int64_t place = 0;
    for (int each = 0; each < data.rank(); ++each) {
      const auto index =
          IndexInto(each == *axis ? indices.IntAt(i) : i / to[each] % indices.dims()[each],
                    data.dims()[each]);
      if (!index) return std::nullopt;
      place += *index * from[each];
    }
    bytes += Run(data, place, 1);
  }
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunGatherND(const Call& call) {
  const auto starts = BlockStarts(*call[0], *call[1]);
  if (!starts || call.site.Int("batch_dims", 0) != 0) return std::nullopt;
  const std::int64_t block = CountOf(call[0]->dims(), call[1]->dims().back());
  std::string bytes;
  for (const std::int64_t start : *starts) bytes += Run(*call[0], start, block);
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunScatterND(const Call& call) {
  const Dense& data = *call[0];
  auto starts = BlockStarts(data, *call[1]);
  if (!starts || call.site.String("reduction", "none") != "none") return std::nullopt;
  const std::int64_t block = CountOf(data.dims(), call[1]->dims().back());
  if (call[2]->count() != block * std::ssize(*starts)) return std::nullopt;
  std::string bytes(data.bytes());
  for (std::int64_t i = 0; i < std::ssize(*starts); ++i) {
    bytes.replace((*starts)[i] * data.width(), block * data.width(),
                  Run(*call[2], i * block, block));
  }
  // Which of two updates of one place counts is up to the runtime.
  std::ranges::sort(*starts);
  if (std::ranges::adjacent_find(*starts) != starts->end()) return std::nullopt;
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunWhere(const Call& call) {
  const Computed condition = Stretched(*call[0], call.dims);
  const Computed first = Stretched(*call[1], call.dims);
  const Computed second = Stretched(*call[2], call.dims);
  if (!condition || !first || !second) return std::nullopt;
  std::string bytes;
  for (std::int64_t i = 0; i < condition->count(); ++i) {
    const bool takes_first = condition->IntAt(i) != 0;
    const std::string_view element = Run(takes_first ? *first : *second, i, 1);
    // ONNX Runtime turns a -0 of the first operand into 0.
    const bool is_minus_zero =
        element.find_first_not_of('\0') + 1 == element.size() && element.back() == '\x80';
    if (takes_first && IsFloat(call.type) && is_minus_zero) return std::nullopt;
    bytes += element;
  }
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunTrilu(const Call& call) {
  const Dense& data = *call[0];
  if (data.rank() < 2 || (call[1] != nullptr && call[1]->count() != 1)) return std::nullopt;
  const std::int64_t diagonal = call[1] != nullptr ? call[1]->IntAt(0) : 0;
  const bool upper = call.site.Int("upper", 1) != 0;
  const std::int64_t rows = data.dims()[data.rank() - 2];
  const std::int64_t columns = data.dims().back();
  std::string bytes(data.bytes());
  for (std::int64_t i = 0; i < data.count(); ++i) {
    const std::int64_t above = (i % columns) - (i / columns % rows);
    if (upper ? above < diagonal : above > diagonal) {
      std::fill_n(&bytes[i * data.width()], data.width(), '\0');
    }
  }
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunNonZero(const Call& call) {
  const Dense& data = *call[0];
  const ElementType type = data.element();
  const bool is_real = type == ElementType::kF32 || type == ElementType::kF64;
  if (data.rank() == 0 || data.count() > kLargestMask ||
      (!is_real && type != ElementType::kBool && !IsInteger(type))) {
    return std::nullopt;
  }
  const Ints strides = StridesOf(data.dims());
  std::vector<std::int64_t> places;
  for (int axis = 0; axis < data.rank(); ++axis) {
    for (std::int64_t i = 0; i < data.count(); ++i) {
      if (is_real ? data.RealAt(i) != 0 : data.IntAt(i) != 0) {
        places.push_back(i / strides[axis] % data.dims()[axis]);
      }
    }
  }
  return Dense::OfInts(ElementType::kI64, {data.rank(), std::ssize(places) / data.rank()}, places);
}

}  // namespace bbc::core::rewrite
