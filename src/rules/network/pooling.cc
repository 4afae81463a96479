#include "rules/network/pooling.h"

#include <algorithm>
#include <cstdint>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/network/window.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

Dims PoolKernel(const RuleContext& context, const Shape& image) {
  Dims kernel = KernelShape(context);
  if (kernel.empty()) {
    RuleContext::Fail(checks::kMissingAttribute, "`kernel_shape` is missing or empty",
                      "give the size of the window along each spatial axis");
  }
  if (image.ranked() && image.rank() != std::ssize(kernel) + 2) {
    RuleContext::Fail(checks::kRankMismatch,
                      fmt::format("`kernel_shape` {} needs an input of rank {}, but it is {}",
                                  Shape(kernel), kernel.size() + 2, image),
                      "give the input a batch axis, a channel axis and one axis for each of the "
                      "kernel's");
  }
  return kernel;
}

void CheckPoolPads(const WindowAxis& along) {
  CheckAttributeRange("pads", std::min(along.pad_begin, along.pad_end), 0);
  const std::int64_t pad = std::max(along.pad_begin, along.pad_end);
  if (!Ge(pad, along.extent()).is_true()) return;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`pads` holds {}, which is not below the window's size of {}", pad,
                                along.extent()),
                    "reduce the pads, or move the padding into a Pad node");
}

void RequireSomethingToPool(RuleContext& context, const Shape& image) {
  for (int axis = 2; axis < image.rank(); ++axis) {
    RequireUnlessEmpty(context, image[0], Ge(image[axis], 1), [&] {
      return Failure{.check = &checks::kShapeMismatch,
                     .message = fmt::format("cannot pool {}: a spatial axis is empty", image),
                     .help = "give the model a larger input"};
    });
  }
}

// Unlike a convolution, a pool runs on an input that is up to two strides short of its window:
// ONNX Runtime rounds the negative quotient towards zero, and fails only on a negative size.
Dim PooledSize(RuleContext& context, const WindowAxis& along, Dim size, bool ceil_mode) {
  const Dim slack = along.Padded(size) - along.extent();
  context.Require(Gt(slack, -2 * along.stride), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("the window spans {}, but the input has only {} along "
                                          "that axis, padding included",
                                          along.extent(), along.Padded(size)),
                   .help = "give the model a larger input, or add padding"};
  });
  if (ceil_mode) {
    // A last window that would start in the padding is dropped.
    return CeilDiv(Min(slack + along.stride, size + along.pad_begin), along.stride);
  }
  const Dim whole = FloorDiv(slack, along.stride) + 1;
  if (along.stride == 1 || Prove(Ge(slack, 0)) == Truth::kYes) return whole;
  return Max(whole, Min(CeilDiv(slack, along.stride) + 1, 1));
}

Dim SamePooledSize(RuleContext& context, const WindowAxis& along, Dim size) {
  if (along.extent() == along.kernel) return CeilDiv(size, along.stride);
  context.GiveUp("runtimes disagree on the size of a dilated pool with SAME padding");
  return {};
}

void MaxUnpool(RuleContext& context) {
  const Window window = ReadWindow(context, PoolKernel(context, context.InputShape(0)));
  const int rank = window.rank() + 2;
  Dims result = ExpectShape(context, 1, ShapeOfRank(context, 0, rank), "the indices").dims();
  if (context.Has(In(2))) {
    context.SetShape(0, ExpectSizes(context, 2, rank, 0, "the output shape"));
    return;
  }
  for (int axis = 2; axis < rank; ++axis) {
    result[axis] = window.axes[axis - 2].Covered(result[axis]);
    RequireAtLeast(context, result[axis], 0, "the unpooled size");
  }
  context.SetShape(0, result);
}

}  // namespace

Shape PooledShape(RuleContext& context, const Shape& image) {
  const Window window = ReadWindow(context, PoolKernel(context, image));
  const bool ceil_mode = context.Int("ceil_mode", 0) == 1;
  RequireSomethingToPool(context, image);
  Dims result = {image[0], image[1]};
  for (int i = 0; i < window.rank(); ++i) {
    const WindowAxis& along = window.axes[i];
    CheckPoolPads(along);
    const Dim size = Simplify(image[i + 2]);
    result.push_back(window.same_padding ? SamePooledSize(context, along, size)
                                         : PooledSize(context, along, size, ceil_mode));
  }
  return result;
}

Shape GloballyPooledShape(RuleContext& context, const Shape& image) {
  if (!image.ranked()) return {};
  RequireRankBetween(context, 0, 3);
  RequireSomethingToPool(context, image);
  Dims result = {image[0], image[1]};
  result.resize(image.rank(), 1);
  return result;
}

void Pool(RuleContext& context) {
  CheckWindowLists(context, 0);
  StrictFlag(context, "storage_order");
  const Shape result = PooledShape(context, context.InputShape(0));
  context.SetShape(0, result);
  // MaxPool's indices: read back, so that a size that is unknown gets the same symbol in both.
  context.SetShape(1, context.Output(0).shape);
}

void GlobalPool(RuleContext& context) {
  context.SetShape(0, GloballyPooledShape(context, context.InputShape(0)));
}

void AddPoolingRules(RuleRegistry& registry) {
  registry.Add("", {"AveragePool", "LpPool", "MaxPool"}, Pool);
  registry.Add("", {"GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"}, GlobalPool);
  registry.Add("", {"MaxUnpool"}, MaxUnpool);
}

}  // namespace bbc::core
