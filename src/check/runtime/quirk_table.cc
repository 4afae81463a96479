// tests/check/test_runtime.py confirms each row in every release.

#include <algorithm>
#include <array>

#include "check/runtime/quirk.h"

namespace bbc::core {
namespace {

using enum ElementType;
using enum QuirkStage;

bool IsAnyOf(ElementType type, const TypeSet& types) { return types.Contains(TensorType(type)); }

bool IsBatchFirst(const QuirkSite& node) { return node.Int("layout") == 1; }
bool IsOnDoubles(const QuirkSite& node) { return node.TypeOf(In(0)) == kF64; }

bool SaturatesNoFloat8(const QuirkSite& node) {
  const ElementType to = node.TypeOf(Out(0));
  return node.Int("saturate", 1) == 0 && to != kUndefined && !(IsFloat(to) && BitWidth(to) <= 8);
}

bool HasModeOfOtherOpset(const QuirkSite& node) {
  const std::string_view mode = node.String("mode");
  return node.opset() < 20 ? mode == "linear" || mode == "cubic" : mode.starts_with("bi");
}

// Beside an f16 image, an f16 region is made f32 with it.
bool CropsByOtherFloat(const QuirkSite& node) {
  const ElementType region = node.TypeOf(In(1));
  return node.String("coordinate_transformation_mode") == "tf_crop_and_resize" &&
         (region == kF64 || (region == kF16 && node.TypeOf(In(0)) != kF16));
}

// An image that keeps its size is only copied.
bool IsCubicOnIntegers(const QuirkSite& node) {
  return node.String("mode") == "cubic" && node.Int("antialias") == 0 &&
         IsInteger(node.TypeOf(In(0))) && node.ShapeOf(Out(0)).stage() <= DimStage::kInput &&
         node.ShapeOf(Out(0)) != node.ShapeOf(In(0));
}

bool InterpolatesBatch(const QuirkSite& node) {
  const std::string_view mode = node.String("mode");
  const Dim before = node.ShapeOf(In(0))[0];
  const Dim after = node.ShapeOf(Out(0))[0];
  return (mode == "linear" || mode == "cubic") && node.ShapeOf(In(0)).rank() >= 4 &&
         before.constant() && after.constant() && before != after;
}

bool SmoothsNearest(const QuirkSite& node) {
  const std::string_view mode = node.String("mode");
  return node.Int("antialias") != 0 && (mode.empty() || mode == "nearest");
}

bool DividesByZero(const QuirkSite& node) {
  return IsInteger(node.TypeOf(In(1))) &&
         std::ranges::count(node.StoredElements(1), Element(Dim(0))) > 0;
}

bool IsIntegerModOfFloats(const QuirkSite& node) {
  return node.opset() < 28 && IsFloat(node.TypeOf(In(0))) && node.Int("fmod") == 0;
}

bool DilatesWithSamePadding(const QuirkSite& node) {
  return node.String("auto_pad").starts_with("SAME") &&
         std::ranges::any_of(node.Ints("dilations"), [](std::int64_t each) { return each > 1; });
}

bool HasZeroPointPerChannel(const QuirkSite& node) { return node.HasSeveral(3); }
bool HasZeroPointPerRow(const QuirkSite& node) { return node.HasSeveral(2); }
bool PoolsOverFourAxes(const QuirkSite& node) { return node.Ints("kernel_shape").size() > 3; }

bool PadsPastKernel(const QuirkSite& node) {
  const std::span<const std::int64_t> kernel = node.Ints("kernel_shape");
  const std::span<const std::int64_t> pads = node.Ints("pads");
  for (std::size_t i = 0; i < pads.size() && !kernel.empty(); ++i) {
    if (pads[i] >= kernel[i % kernel.size()]) return true;
  }
  return false;
}

bool LeavesLastPartEmpty(const QuirkSite& node) {
  const int last = static_cast<int>(node.node().outputs.size()) - 1;
  return node.Int("num_outputs") > 1 && node.ShapeOf(In(0))[node.Int("axis")].constant() > 0 &&
         node.ShapeOf(Out(last))[node.Int("axis")] == Dim(0);
}

bool HasEvenSize(const QuirkSite& node) { return node.Int("size", 1) % 2 == 0; }

bool IsNoImage(const QuirkSite& node) {
  return node.ShapeOf(In(0)).ranked() && node.ShapeOf(In(0)).rank() != 4;
}

bool ReducesHalves(const QuirkSite& node) {
  const std::string_view reduction = node.String("reduction");
  return IsAnyOf(node.TypeOf(In(0)), {kF16, kBF16}) && !reduction.empty() && reduction != "none";
}

bool TakesExtremeOfF16(const QuirkSite& node) {
  const std::string_view reduction = node.String("reduction");
  return node.TypeOf(In(0)) == kF16 && (reduction == "min" || reduction == "max");
}

bool ReducesHalvesOtherwise(const QuirkSite& node) {
  return ReducesHalves(node) && !TakesExtremeOfF16(node);
}

bool FollowsReluOnOtherTypes(const QuirkSite& node) {
  return IsAnyOf(node.TypeOf(In(0)), {kF64, kI32, kI8}) && !node.StoredElements(1).empty() &&
         node.FusedWith(node.node(), 0, "Relu") != nullptr;
}

bool QuantizesConvPerChannel(const QuirkSite& node) {
  const Node* conv = node.HasSeveral(1) ? node.FusedWith(node.node(), 0, "Conv") : nullptr;
  return conv != nullptr && node.FusedWith(*conv, 0, "DequantizeLinear") != nullptr &&
         node.FusedWith(*conv, 1, "DequantizeLinear") != nullptr;
}

constexpr std::string_view kDropSaturate = "remove `saturate`";
constexpr std::string_view kScatterSingles = "Cast the data and the updates to f32";

constexpr auto kQuirks = std::to_array<Quirk>({
    {" GRU LSTM RNN ", kLoad, IsBatchFirst, "with `layout=1`",
     "use `layout=0`, with a Transpose before and after"},
    {" GRU LSTM ", kRun, IsOnDoubles, "on f64", "Cast its operands to f32"},
    {" Cast ", kLoad, SaturatesNoFloat8, "with `saturate=0` to a type other than f8",
     kDropSaturate},
    {" CastLike ",
     kLoad,
     SaturatesNoFloat8,
     "with `saturate=0` to a type other than f8",
     kDropSaturate,
     {17}},
    {" GridSample ", kLoad, HasModeOfOtherOpset, "with a `mode` of another opset",
     "write `bilinear` or `bicubic` before opset 20, and `linear` or `cubic` from then on"},
    {" Resize ", kLoad, CropsByOtherFloat, "with a `roi` that is not f32", "make `roi` f32"},
    {" Resize ", kRun, IsCubicOnIntegers, "in cubic mode on integers", "Cast the image to f32"},
    {" Resize ", kRun, InterpolatesBatch, "that interpolates the first of 4 or more axes",
     "Transpose that axis to the end, or use nearest mode"},
    {" Resize ", kLoad, SmoothsNearest, "with `antialias` in nearest mode", "remove `antialias`"},
    {" Div Mod ", kRun, DividesByZero, "of integers by a constant 0", "change the divisor"},
    {" Mod ", kRun, IsIntegerModOfFloats, "of floats with `fmod=0`",
     "set `fmod=1`, whose result has the sign of the dividend"},
    {" Conv ConvInteger ", kRun, DilatesWithSamePadding, "with a dilation and `auto_pad` SAME",
     "write the padding out in `pads`"},
    {" ConvInteger ", kRun, HasZeroPointPerChannel, "with a zero point for each channel",
     "quantize the weight with one zero point"},
    {" MatMulInteger ", kRun, HasZeroPointPerRow, "with a zero point for each row",
     "quantize the first operand with one zero point"},
    {" AveragePool MaxPool MaxUnpool ", kRun, PoolsOverFourAxes, "over more than 3 axes",
     "merge axes with a Reshape, or pool in two steps"},
    {" AveragePool MaxPool ", kLoad, PadsPastKernel, "with `pads` as large as its kernel",
     "pad with a Pad node"},
    {" Split ",
     kRun,
     LeavesLastPartEmpty,
     "with an empty last part",
     "give the sizes of the parts as the input `split`",
     {},
     {31}},
    {" LRN ", kLoad, HasEvenSize, "with an even `size`", "use an odd `size`"},
    {" LRN ", kRun, IsNoImage, "on a rank other than 4", "Reshape its operand to 4 dims"},
    {" ScatterND ", kRun, ReducesHalves, "with a `reduction` on f16 or bf16", kScatterSingles},
    {" ScatterElements ", kRun, ReducesHalvesOtherwise, "with this `reduction` on f16 or bf16",
     kScatterSingles},
    {" ScatterElements ",
     kRun,
     TakesExtremeOfF16,
     "with `min` or `max` on f16",
     kScatterSingles,
     {},
     {17}},
    {" Clip ", kOptimiser, FollowsReluOnOtherTypes, "after a Relu, on f64, i32 or i8",
     "remove the Relu, and raise the Clip's lower bound to 0"},
    {" QuantizeLinear ", kOptimiser, QuantizesConvPerChannel,
     "with a scale for each channel after a quantized Conv",
     "quantize the result of the Conv with one scale"},
});

}  // namespace

std::span<const Quirk> Quirks() { return kQuirks; }

}  // namespace bbc::core
