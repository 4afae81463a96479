#pragma once

#include <cstdint>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "solve/rule.h"

// What convolutions and pools share. An image has the shape [batch, channels, spatial dims...].
namespace bbc::core {

// How a window slides along one spatial axis.
struct WindowAxis {
  Dim kernel;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_begin = 0;
  std::int64_t pad_end = 0;

  // The input positions from the kernel's first tap to its last.
  Dim extent() const { return ((kernel - 1) * dilation) + 1; }
  Dim Padded(Dim size) const { return size + pad_begin + pad_end; }
  // The size over which `count` windows lie, less the padding.
  Dim Covered(Dim count) const { return ((count - 1) * stride) + extent() - pad_begin - pad_end; }
};

struct Window {
  absl::InlinedVector<WindowAxis, 3> axes;
  bool same_padding = false;  // The pads are whatever leaves one output for each stride.

  int rank() const { return static_cast<int>(axes.size()); }
};

// Reads `strides`, `dilations`, `pads` and `auto_pad`.
Window ReadWindow(const RuleContext& context, const Dims& kernel);
// Kernels take an empty list as the default and a negative pad as a crop. ONNX's inference refuses
// both, if it knows the ranks of input 0 and of input `weight`.
void CheckWindowLists(RuleContext& context, int weight);
// A list of `count` integers, none below `least`. If it is absent or empty, all are `fallback`.
Ints WindowAttribute(const RuleContext& context, std::string_view name, int count,
                     std::int64_t least, std::int64_t fallback);
// Empty if the node has no `kernel_shape`.
Dims KernelShape(const RuleContext& context);
// Requires that one whole window fits, and gives the number that do.
Dim CountWindows(RuleContext& context, const Window& window, int axis, Dim size);

// Between an image and its form [batch, spatial dims..., channels].
Shape ToChannelsFirst(const Shape& shape);
Shape ToChannelsLast(const Shape& shape);

}  // namespace bbc::core
