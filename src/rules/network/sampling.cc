#include "rules/network/sampling.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/limits.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/network/window.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void RoiAlign(RuleContext& context) {
  Choice(context, "mode", {"avg", "max", "AVG", "MAX"});
  CheckAttributeRange("sampling_ratio", context.Int("sampling_ratio", 0), 0);
  const Shape image = ShapeOfRank(context, 0, 4);
  const Shape regions = ExpectShape(context, 1, {Dim(), 4}, "the regions");
  const Shape indices = ExpectShape(context, 2, {regions[0]}, "the batch indices");
  ExpectIndices(context, 2, 0, image[0], "the batch indices");
  Dims result = {indices[0], image[1]};
  for (const std::string_view name : {"output_height", "output_width"}) {
    const std::int64_t size = context.Int(name, 1);
    CheckAttributeRange(name, size, 0);
    result.emplace_back(size);
  }
  context.SetShape(0, result);
}

void MaxRoiPool(RuleContext& context) {
  const Shape image = ShapeOfRank(context, 0, 4);
  const Shape regions = ExpectShape(context, 1, {Dim(), 5}, "the regions");
  const Ints pooled = WindowAttribute(context, "pooled_shape", 2, 1, 1);
  context.SetShape(0, {regions[0], image[1], pooled[0], pooled[1]});
}

void AffineGrid(RuleContext& context) {
  const Dim axes =
      RequireEqual(context, ShapeOfRank(context, 0, 3)[1], ShapeOfRank(context, 1, 1)[0] - 2,
                   "the rows of theta and the spatial axes in the size");
  const std::optional<std::int64_t> count = axes.constant();
  if (!count) return;
  if (*count != 2 && *count != 3) {
    RuleContext::Fail(checks::kShapeMismatch,
                      fmt::format("an affine grid has 2 or 3 spatial axes, not {}", *count),
                      "give a size of the form [N, C, H, W] or [N, C, D, H, W]");
  }
  const Shape size = ExpectSizes(context, 1, static_cast<int>(*count) + 2, 0, "the size");
  const Shape theta = ExpectShape(context, 0, {size[0], axes, axes + 1}, "theta");
  context.SetShape(0, ToChannelsLast(size.With(0, theta[0]).With(1, axes)));
}

void Col2Im(RuleContext& context) {
  const Shape columns = ShapeOfRank(context, 0, 3);
  const std::optional<std::int64_t> count =
      RequireEqual(context, ShapeOfRank(context, 1, 1)[0], ShapeOfRank(context, 2, 1)[0],
                   "the lengths of the image shape and the block shape")
          .constant();
  if (!count || *count > kMaxRank - 2) return;
  const int rank = static_cast<int>(*count);
  const Dims image = ExpectSizes(context, 1, rank, 0, "the image shape");
  const Dims block = ExpectSizes(context, 2, rank, 1, "the block shape");
  const Window window = ReadWindow(context, block);
  Dim blocks = 1;
  for (int i = 0; i < rank; ++i) blocks = blocks * CountWindows(context, window, i, image[i]);
  RequireEqual(context, columns[2], blocks, "the input's columns and the blocks of the image");
  Dims result = {columns[0], SplitEvenly(context, columns[1], Product(block), "the input's rows",
                                         "block positions")};
  result.insert(result.end(), image.begin(), image.end());
  context.SetShape(0, result);
}

}  // namespace

void GridSample(RuleContext& context) {
  Choice(context, "padding_mode", {"zeros", "border", "reflection"});
  const bool is_standard = context.op().domain.empty();
  const bool any_rank = is_standard && context.opset() >= 20;
  if (any_rank) {
    Choice(context, "mode", {"linear", "nearest", "cubic"});
  } else {
    Choice(context, "mode", {"bilinear", "nearest", "bicubic"});
  }
  // Before opset 20 it is defined for images alone, but ONNX Runtime samples volumes too.
  const int given = std::max(context.InputShape(0).rank(), context.InputShape(1).rank());
  const int rank = any_rank || (is_standard && (given == 0 || given == 5)) ? given : 4;
  RequireRankBetween(context, 0, 3);
  RequireRankBetween(context, 1, 3);
  if (rank == 0) return;
  const Shape image = ShapeOfRank(context, 0, rank);
  const Shape grid =
      ExpectShape(context, 1, Shape::OfRank(rank).With(0, image[0]).With(-1, rank - 2), "the grid");
  context.SetShape(0, ToChannelsFirst(grid).With(1, image[1]));
}

void AddSamplingRules(RuleRegistry& registry) {
  registry.Add("", {"RoiAlign"}, RoiAlign);
  registry.Add("", {"MaxRoiPool"}, MaxRoiPool);
  registry.Add("", {"GridSample"}, GridSample);
  registry.Add("", {"AffineGrid"}, AffineGrid);
  registry.Add("", {"Col2Im"}, Col2Im);
}

}  // namespace bbc::core
