#include "rules/network/window.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/operands.h"

namespace bbc::core {

Ints WindowAttribute(const RuleContext& context, std::string_view name, int count,
                     std::int64_t least, std::int64_t fallback) {
  const auto values = context.IntList(name);
  if (!values || values->empty()) return Ints(count, fallback);
  if (std::ssize(*values) != count) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`{}` has {}, but needs {}", name,
                                  Counted(std::ssize(*values), "value"), count),
                      fmt::format("give `{}` {} for each axis but the batch and the channels", name,
                                  name == "pads" ? "two values" : "one value"));
  }
  for (const std::int64_t value : *values) CheckAttributeRange(name, value, least);
  return {values->begin(), values->end()};
}

Dims KernelShape(const RuleContext& context) {
  const int count =
      static_cast<int>(std::min<std::int64_t>(ListLength(context, "kernel_shape"), kMaxRank - 2));
  return Shape::Of(WindowAttribute(context, "kernel_shape", count, 1, 1)).dims();
}

Window ReadWindow(const RuleContext& context, const Dims& kernel) {
  const int rank = static_cast<int>(kernel.size());
  // Some exporters write an empty string for the default.
  const std::string_view mode =
      context.String("auto_pad", "").empty()
          ? "NOTSET"
          : Choice(context, "auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  const Ints strides = WindowAttribute(context, "strides", rank, 1, 1);
  const Ints dilations = WindowAttribute(context, "dilations", rank, 1, 1);
  // A negative pad crops.
  const Ints pads = mode == "NOTSET"
                        ? WindowAttribute(context, "pads", 2 * rank, -kMaxLayerAttribute, 0)
                        : Ints(kernel.size() * 2, 0);
  Window window;
  window.same_padding = mode.starts_with("SAME");
  for (int i = 0; i < rank; ++i) {
    window.axes.push_back({.kernel = kernel[i],
                           .stride = strides[i],
                           .dilation = dilations[i],
                           .pad_begin = pads[i],
                           .pad_end = pads[rank + i]});
  }
  return window;
}

void CheckWindowLists(RuleContext& context, int weight) {
  const auto inferred = [&] {
    return context.op().domain.empty() && RankIsEvident(context, 0) &&
           RankIsEvident(context, weight);
  };
  for (const std::int64_t pad : IntsOrNone(context, "pads")) {
    if (pad < 0 && inferred()) CheckAttributeRange("pads", pad, 0);
  }
  for (const std::string_view name :
       {"strides", "dilations", "kernel_shape", "output_padding", "output_shape"}) {
    const auto values = context.IntList(name);
    if (!values || !values->empty() || !inferred()) continue;
    RuleContext::Fail(checks::kInvalidAttribute, fmt::format("`{}` is empty", name),
                      "give one value for each spatial axis, or remove the attribute");
  }
}

Dim CountWindows(RuleContext& context, const Window& window, int axis, Dim size) {
  const WindowAxis& along = window.axes[axis];
  const Dim extent = window.same_padding ? Dim(1) : along.extent();
  context.Require(Ge(along.Padded(size), extent), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the window spans {} along spatial axis {}, but the input "
                               "has only {} there, padding included",
                               extent, axis, along.Padded(size)),
        .help = "give the model a larger input, or add padding"};
  });
  return FloorDiv(along.Padded(Simplify(size)) - extent, along.stride) + 1;
}

Shape ToChannelsFirst(const Shape& shape) {
  if (shape.rank() < 3) return shape;
  Dims dims = shape.dims();
  std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  return dims;
}

Shape ToChannelsLast(const Shape& shape) {
  if (shape.rank() < 3) return shape;
  Dims dims = shape.dims();
  std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  return dims;
}

}  // namespace bbc::core
