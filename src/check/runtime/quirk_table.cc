// tests/check/test_runtime.py confirms each row in every release. What is a fault of the model on
// any runtime belongs to the rule of its op.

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
  return node.Int("saturate", 1) == 0 && to != kUndefined && (!IsFloat(to) || BitWidth(to) > 8);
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

bool Resizes(const QuirkSite& node, int axis) {
  const Dim before = node.ShapeOf(In(0))[axis];
  const Dim after = node.ShapeOf(Out(0))[axis];
  if (before.constant() && after.constant()) return before != after;
  const std::vector<Element> scales = node.StoredElements(node.opset() < 11 ? 1 : 2);
  return node.Ints("axes").empty() && axis < std::ssize(scales) && scales[axis] != Element(1.0);
}

// Of 4 axes, those after the channels or those before them. The optimiser may move a Transpose
// past the node, and so change its axes.
bool InterpolatesOtherAxes(const QuirkSite& node) {
  const bool is_cubic = node.String("mode") == "cubic";
  if (!is_cubic && node.String("mode") != "linear") return false;
  if (!node.ShapeOf(In(0)).ranked() || node.FusedWith(node.node(), 0, "Transpose") != nullptr) {
    return false;
  }
  switch (node.ShapeOf(In(0)).rank()) {
    case 2:
      return false;
    case 3:
      return is_cubic;
    case 4:
      return Resizes(node, 0) || (Resizes(node, 1) && Resizes(node, 3));
    case 5:
      return is_cubic || Resizes(node, 0) || Resizes(node, 1);
    default:
      return true;
  }
}

bool IsCubicChannelsLast(const QuirkSite& node) {
  return node.String("mode") == "cubic" && node.Int("antialias") == 0 &&
         node.ShapeOf(In(0)).rank() == 4 && Resizes(node, 1) && !InterpolatesOtherAxes(node) &&
         node.FusedWith(node.node(), 0, "Transpose") == nullptr;
}

bool SamplesOtherRank(const QuirkSite& node) {
  const int rank = node.ShapeOf(In(0)).rank();
  return rank == 3 || rank > 5 || (rank == 5 && node.String("mode").ends_with("cubic"));
}

bool IsOnVolume(const QuirkSite& node) { return node.ShapeOf(In(0)).rank() == 5; }

bool SmoothsNearest(const QuirkSite& node) {
  const std::string_view mode = node.String("mode");
  return node.Int("antialias") != 0 && (mode.empty() || mode == "nearest");
}

bool DividesByZero(const QuirkSite& node) {
  return IsInteger(node.TypeOf(In(1))) &&
         std::ranges::count(node.StoredElements(1), Element(Dim(0))) > 0;
}

bool DilatesWithSamePadding(const QuirkSite& node) {
  return node.String("auto_pad").starts_with("SAME") &&
         std::ranges::any_of(node.Ints("dilations"), [](std::int64_t each) { return each > 1; });
}

bool HasZeroPointPerChannel(const QuirkSite& node) { return node.HasSeveral(3); }
bool HasZeroPointPerRow(const QuirkSite& node) { return node.HasSeveral(2); }
bool PoolsOverFourAxes(const QuirkSite& node) { return node.ShapeOf(In(0)).rank() > 5; }
bool HasScalePerRow(const QuirkSite& node) { return node.HasSeveral(1) || node.HasSeveral(6); }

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

bool TakesExtremeOfBools(const QuirkSite& node) {
  const std::string_view reduction = node.String("reduction");
  return node.TypeOf(In(0)) == kBool && (reduction == "min" || reduction == "max");
}

bool ReducesNoBools(const QuirkSite& node) {
  return node.TypeOf(In(0)) == kBool && node.IsEmpty(In(0)) && node.ShapeOf(Out(0)).Static();
}

bool FusesHardSwish(const QuirkSite& node) { return node.String("activation") == "HardSwish"; }

// The functions of these two have no kernels, though the ops' other forms load.
bool IsExactOnDoubles(const QuirkSite& node) {
  return IsOnDoubles(node) && node.String("approximate") != "tanh";
}
bool BoundsOneSideOf16Bits(const QuirkSite& node) {
  return IsAnyOf(node.TypeOf(In(0)), {kI16, kU16, kBF16}) && node.Has(In(1)) != node.Has(In(2));
}

bool ShiftsInt32(const QuirkSite& node) {
  return node.TypeOf(In(0)) == kI32 &&
         std::ranges::any_of(node.StoredElements(2),
                             [](const Element& each) { return each != Element(Dim(0)); });
}

bool MixesFloats(const QuirkSite& node, Port other) {
  const ElementType scale = node.TypeOf(In(1));
  return IsAnyOf(scale, {kF16, kF32}) && node.TypeOf(other) == (scale == kF16 ? kF32 : kF16);
}
bool ScalesOtherOperand(const QuirkSite& node) { return MixesFloats(node, In(0)); }
bool ScalesOtherResult(const QuirkSite& node) { return MixesFloats(node, Out(0)); }

bool InvertsHalfSpectrum(const QuirkSite& node) {
  return node.Int("inverse") != 0 && node.Int("onesided") != 0;
}

bool BroadcastsScale(const QuirkSite& node) {
  const Shape& operand = node.ShapeOf(In(0));
  const std::int64_t axis = node.Int("axis", -1);
  const std::int64_t first = axis < 0 ? axis + operand.rank() : axis;
  if (first < 0 || first >= operand.rank()) return false;
  const Dim needed =
      Shape(Dims(operand.dims().begin() + first, operand.dims().end())).ElementCount();
  const Dim given = node.ShapeOf(In(1)).ElementCount();
  return needed.constant() && given.constant() && needed != given;
}

bool Has8Bits(const QuirkSite& node) { return node.Int("bits") == 8; }
bool Has2Bits(const QuirkSite& node) { return node.Int("bits") == 2; }

bool PacksHeads(const QuirkSite& node) {
  return node.ShapeOf(In(0)).rank() == 5 || node.ShapeOf(In(1)).rank() == 5;
}

constexpr std::string_view kUse4Bits = "quantize the weight to 4 bits";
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
    {" GridSample ", kRun, SamplesOtherRank, "at this rank and `mode`",
     "Reshape to 4 dims, or to 5 in linear or nearest mode"},
    {" GridSample ", kLoad, IsOnVolume, "on a volume", "export at opset 20", {}, {16}},
    {" Resize ", kLoad, CropsByOtherFloat, "with a `roi` that is not f32", "make `roi` f32"},
    {" Resize ", kRun, IsCubicOnIntegers, "in cubic mode on integers", "Cast the image to f32"},
    {" Resize ", kRun, InterpolatesOtherAxes, "that interpolates these axes",
     "Reshape or Transpose to [N, C, H, W] and resize H and W alone, or use nearest mode"},
    {" Resize ",
     kRun,
     IsCubicChannelsLast,
     "in cubic mode with the channels last",
     "Transpose to [N, C, H, W] and back",
     {},
     {21}},
    {" Resize ", kLoad, SmoothsNearest, "with `antialias` in nearest mode", "remove `antialias`"},
    {" Div Mod ", kLoad, DividesByZero, "of integers by a constant 0", "change the divisor", {25}},
    {" Conv ConvInteger QLinearConv com.microsoft.FusedConv ", kRun, DilatesWithSamePadding,
     "with a dilation and `auto_pad` SAME", "write the padding out in `pads`"},
    {" ConvInteger ", kRun, HasZeroPointPerChannel, "with a zero point for each channel",
     "quantize the weight with one zero point"},
    {" MatMulInteger ", kRun, HasZeroPointPerRow, "with a zero point for each row",
     "quantize the first operand with one zero point"},
    {" AveragePool GlobalAveragePool GlobalLpPool GlobalMaxPool LpPool MaxPool MaxUnpool ", kRun,
     PoolsOverFourAxes, "over more than 3 axes", "merge axes with a Reshape, or pool in two steps"},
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
    {" ScatterElements ScatterND ", kRun, TakesExtremeOfBools, "with `min` or `max` on bool",
     "use `mul` for `min`, and `add` for `max`"},
    {" ReduceMax ReduceMin ", kRun, ReducesNoBools, "of no elements of bool",
     "Cast its operand to f32"},
    {" Gelu ", kLoad, IsExactOnDoubles, "on f64 without `approximate`",
     "Cast its operand to f32, or set `approximate` to `tanh`"},
    {" Clip ", kLoad, BoundsOneSideOf16Bits, "on i16, u16 or bf16",
     "Cast its operands to i32 or f32"},
    {" DFT ",
     kLoad,
     InvertsHalfSpectrum,
     "with both `inverse` and `onesided`",
     "give it the whole spectrum",
     {},
     {24}},
    {" LayerNormalization ",
     kRun,
     BroadcastsScale,
     "with a scale that broadcasts",
     "apply the scale with a Mul",
     {},
     {20}},
    {" DequantizeLinear ",
     kRun,
     ShiftsInt32,
     "of i32 with a zero point other than 0",
     "subtract the zero point with a Sub",
     {},
     {23}},
    {" DequantizeLinear ",
     kRun,
     ScalesOtherResult,
     "with a result of another type than its scale",
     "Cast the scale to the type of the result",
     {},
     {30}},
    {" QuantizeLinear ",
     kRun,
     ScalesOtherOperand,
     "with an operand of another type than its scale",
     "Cast the scale to the type of the operand",
     {},
     {31}},
    {" QLinearMatMul ", kRun, HasScalePerRow,
     "with several scales for its first operand or its result", "quantize each with one scale"},
    {" com.microsoft.MatMulNBits ", kRun, Has8Bits, "with `bits=8`", kUse4Bits, {}, {21}},
    {" com.microsoft.MatMulNBits ", kRun, Has2Bits, "with `bits=2`", kUse4Bits, {}, {23}},
    {" com.microsoft.MultiHeadAttention ", kRun, PacksHeads, "with packed QKV or KV",
     "give it the query, key and value apart"},
    {" com.microsoft.FusedConv com.microsoft.nchwc.Conv ",
     kLoad,
     FusesHardSwish,
     "with the activation `HardSwish`",
     "optimise the model with the release that is to run it",
     {},
     {29}},
    {" Clip ", kOptimiser, FollowsReluOnOtherTypes, "after a Relu, on f64, i32 or i8",
     "remove the Relu, and raise the Clip's lower bound to 0"},
    {" com.microsoft.QuickGelu ",
     kOptimiser,
     IsOnDoubles,
     "on f64",
     "Cast its operand to f32",
     {},
     {30}},
    {" QuantizeLinear ", kOptimiser, QuantizesConvPerChannel,
     "with a scale for each channel after a quantized Conv",
     "quantize the result of the Conv with one scale"},
});

}  // namespace

std::span<const Quirk> Quirks() { return kQuirks; }

}  // namespace bbc::core
