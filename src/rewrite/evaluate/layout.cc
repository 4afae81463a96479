// Ops that move elements to places that do not depend on data.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "rewrite/evaluate/kernels.h"
#include "rewrite/patterns/reshaping.h"

namespace bbc::core::rewrite {

Computed RunView(const Call& call) { return call[0]->Reshaped(call.dims); }

Computed RunTranspose(const Call& call) {
  const std::optional<Ints> order = PermutationOf(call.site);
  if (!order || order->size() != call.dims.size()) return std::nullopt;
  const Ints strides = StridesOf(call[0]->dims());
  Ints permuted;
  for (const std::int64_t axis : *order) permuted.push_back(strides[axis]);
  return Strided(*call[0], call.dims, 0, permuted);
}

Computed RunExpand(const Call& call) { return Stretched(*call[0], call.dims); }

Computed RunTile(const Call& call) {
  const Dense& source = *call[0];
  if (source.count() == 0 || source.dims().size() != call.dims.size()) return std::nullopt;
  Ints dims;
  Ints strides;
  for (int axis = 0; axis < source.rank(); ++axis) {
    dims.insert(dims.end(), {call.dims[axis] / source.dims()[axis], source.dims()[axis]});
    strides.insert(strides.end(), {0, CountOf(source.dims(), axis + 1)});
  }
  const Computed tiled = Strided(source, dims, 0, strides);
  return tiled ? Computed(tiled->Reshaped(call.dims)) : std::nullopt;
}

Computed RunSlice(const Call& call) {
  const Dense& source = *call[0];
  const std::optional<Slices> slices = SlicesOf(call.site);
  if (!slices || source.count() == 0 || source.dims().size() != call.dims.size()) {
    return std::nullopt;
  }
  Ints strides = StridesOf(source.dims());
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < slices->axes.size(); ++i) {
    const std::int64_t axis = slices->axes[i];
    const std::int64_t size = source.dims()[axis];
    const std::int64_t start = slices->starts[i] + (slices->starts[i] < 0 ? size : 0);
    offset += std::clamp<std::int64_t>(start, 0, size - 1) * strides[axis];
    strides[axis] *= call.dims[axis] > 1 ? slices->steps[i] : 0;
  }
  return Strided(source, call.dims, offset, strides);
}

Computed RunSplit(const Call& call) {
  const std::optional<int> axis = call.Axis(0);
  if (!axis || call[0]->dims().size() != call.dims.size()) return std::nullopt;
  std::int64_t start = 0;
  for (int i = 0; i < call.output; ++i) {
    const auto size = call.site.ShapeOf(call.site.node().outputs[i])[*axis].constant();
    if (!size) return std::nullopt;
    start += *size;
  }
  const Ints strides = StridesOf(call[0]->dims());
  return Strided(*call[0], call.dims, start * strides[*axis], strides);
}

Computed RunConcat(const Call& call) {
  const std::optional<int> axis = call.Axis(0);
  const std::int64_t rows = axis && CountOf(call.dims) > 0 ? CountOf(call.dims, 0, *axis) : 0;
  std::string bytes;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const std::optional<Dense>& part : call.operands) {
      if (!part) return std::nullopt;
      const std::size_t length = part->bytes().size() / rows;
      bytes += part->bytes().substr(row * length, length);
    }
  }
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunPad(const Call& call) {
  const Dense& source = *call[0];
  const std::optional<Ints> pads = PadsOf(call.site);
  if (!pads || std::ssize(*pads) != std::int64_t{2} * source.rank() ||
      std::ranges::any_of(*pads, [](std::int64_t amount) { return amount < 0; }) ||
      call.site.String("mode", "constant") != "constant" ||
      FindAttribute(call.site.node().attributes, "value") != nullptr) {
    return std::nullopt;
  }
  const std::int64_t width = source.width();
  const std::string fill =
      call[2] != nullptr ? std::string(call[2]->bytes()) : std::string(width, 0);
  if (std::ssize(fill) != width) return std::nullopt;
  std::string bytes;
  for (std::int64_t i = 0; i < CountOf(call.dims); ++i) bytes += fill;
  const Ints from = StridesOf(source.dims());
  const Ints to = StridesOf(call.dims);
  for (std::int64_t i = 0; i < source.count(); ++i) {
    std::int64_t place = 0;
    for (int axis = 0; axis < source.rank(); ++axis) {
      place += ((i / from[axis] % source.dims()[axis]) + (*pads)[axis]) * to[axis];
    }
    bytes.replace(place * width, width, source.bytes().substr(i * width, width));
  }
  return Dense::Owning(call.type, call.dims, std::move(bytes));
}

Computed RunConstantOfShape(const Call& call) {
  const Attribute* value = FindAttribute(call.site.node().attributes, "value");
  const Computed fill = value != nullptr ? call.site.scene().host.read(value->tensor)
                                         : Dense::OfReals(ElementType::kF32, {}, {{0.0}});
  if (!fill || fill->count() != 1) return std::nullopt;
  return Stretched(fill->Reshaped({}), call.dims);
}

}  // namespace bbc::core::rewrite
