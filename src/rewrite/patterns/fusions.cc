// Work that a Conv, a ConvTranspose or a Gemm can do by itself.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "rewrite/patterns.h"
#include "rewrite/patterns/reshaping.h"

namespace bbc::core::rewrite {
namespace {

using Reals = std::vector<double>;

constexpr std::string_view kReadElsewhere = "something else reads the value between the two";
constexpr std::string_view kOutOfRange = "a weight would overflow or vanish";

// In a narrower type, scaled weights lose too much.
bool IsWideFloat(ElementType type) {
  return type == ElementType::kF32 || type == ElementType::kF64;
}

// One number for each channel, from a constant that has one for each or one for all. Its channel
// axis has `trailing` axes after it.
std::optional<Reals> PerChannel(const Site& site, ValueId value, std::int64_t channels,
                                int trailing) {
  const Shape& shape = site.ShapeOf(value);
  const std::int64_t count = shape.ElementCount().constant().value_or(0);
  const bool fits = count == 1 || (count == channels && shape[-trailing - 1] == channels);
  const Dense* data = fits && IsWideFloat(site.TypeOf(value)) ? site.Data(value) : nullptr;
  if (data == nullptr) return std::nullopt;
  Reals numbers(channels);
  for (std::int64_t i = 0; i < channels; ++i) numbers[i] = data->RealAt(count == 1 ? 0 : i);
  return numbers;
}

// What a node does to each channel: x * scale + shift. An empty list changes nothing.
struct Affine {
  Reals scale;
  Reals shift;
};

std::optional<Affine> AffineOfNormalization(const Site& site, std::int64_t channels) {
  if (site.Int("training_mode", 0) != 0 || site.Int("spatial", 1) != 1 ||
      site.node().outputs.size() != 1) {
    return std::nullopt;
  }
  auto scale = PerChannel(site, site.In(1), channels, 0);
  auto shift = PerChannel(site, site.In(2), channels, 0);
  const auto mean = PerChannel(site, site.In(3), channels, 0);
  const auto variance = PerChannel(site, site.In(4), channels, 0);
  if (!scale || !shift || !mean || !variance) return std::nullopt;
  for (std::int64_t i = 0; i < channels; ++i) {
    (*scale)[i] /= std::sqrt((*variance)[i] + site.Float("epsilon", 1e-5F));
    (*shift)[i] -= (*mean)[i] * (*scale)[i];
  }
  return Affine{*std::move(scale), *std::move(shift)};
}

std::optional<Affine> AffineOf(const Site& site, int input, std::int64_t channels) {
  if (site.kind() == "BatchNormalization") return AffineOfNormalization(site, channels);
  const int rank = site.ShapeOf(site.In(input)).rank();
  const ValueId other = site.In(1 - input);
  auto numbers = site.ShapeOf(other).rank() <= rank ? PerChannel(site, other, channels, rank - 2)
                                                    : std::nullopt;
  if (!numbers) return std::nullopt;
  for (double& number : *numbers) {
    if (site.kind() == "Sub") number = -number;
    if (site.kind() == "Div") number = 1 / number;
  }
  const bool scales = site.kind() == "Mul" || site.kind() == "Div";
  return scales ? Affine{.scale = *std::move(numbers)} : Affine{.shift = *std::move(numbers)};
}

// Nothing if a number overflows or vanishes in that type.
std::optional<Dense> Stored(ElementType type, const Ints& dims, const Reals& numbers) {
  Dense data = Dense::OfReals(type, dims, numbers);
  for (std::int64_t i = 0; i < data.count(); ++i) {
    if (!std::isfinite(data.RealAt(i)) || (data.RealAt(i) == 0 && numbers[i] != 0))
      return std::nullopt;
  }
  return data;
}

std::optional<Dense> ScaledWeights(const Site& layer, const Reals& scale) {
  const Dense* weights = layer.Data(layer.In(1));
  if (weights == nullptr || weights->rank() < 2 || weights->count() == 0) return std::nullopt;
  const Ints& dims = weights->dims();
  const std::int64_t kernel = weights->count() / (dims[0] * dims[1]);
  const bool by_row = layer.kind() == "Conv" || layer.Int("transB", 0) != 0;
  // A ConvTranspose has its groups along the rows, and the channels of each along the columns.
  const std::int64_t groups = by_row ? 1 : layer.Int("group", 1);
  if (groups < 1 || dims[0] % groups != 0 ||
      (by_row ? dims[0] : groups * dims[1]) != std::ssize(scale)) {
    return std::nullopt;
  }
  Reals scaled(weights->count());
  for (std::int64_t row = 0, i = 0; row < dims[0]; ++row) {
    const std::int64_t first_channel = row / (dims[0] / groups) * dims[1];
    for (std::int64_t column = 0; column < dims[1]; ++column) {
      const double factor = scale[by_row ? row : first_channel + column];
      for (const std::int64_t end = i + kernel; i < end; ++i)
        scaled[i] = weights->RealAt(i) * factor;
    }
  }
  return Stored(weights->element(), dims, scaled);
}

Outcome FoldInto(const Site& site, const Site& layer, const Affine& affine, std::int64_t channels) {
  const Draft& draft = site.draft();
  const ValueId weights = layer.In(1);
  std::optional<Reals> bias =
      layer.In(2) ? PerChannel(site, layer.In(2), channels, 0) : Reals(channels);
  if (!bias) return {};
  Patch patch = site.NewPatch();
  NewNode node = layer.Copy();
  node.without = {"beta"};
  if (!affine.scale.empty()) {
    if (!site.Affords(draft.BytesOf(weights), patch)) return Missed{kWouldGrow};
    std::optional<Dense> scaled = ScaledWeights(layer, affine.scale);
    if (!scaled) return Missed{kOutOfRange};
    node.inputs[1] = patch.AddConstant(*std::move(scaled), weights, draft.values[weights].outside);
  }
  if (layer.In(2) || !affine.shift.empty()) {
    for (std::int64_t i = 0; i < channels; ++i) {
      (*bias)[i] *= layer.Float("beta", 1) * (affine.scale.empty() ? 1 : affine.scale[i]);
      if (!affine.shift.empty()) (*bias)[i] += affine.shift[i];
    }
    std::optional<Dense> stored = Stored(site.TypeOf(weights), {channels}, *bias);
    if (!stored) return Missed{kOutOfRange};
    node.inputs.resize(3);
    node.inputs[2] = patch.AddConstant(*std::move(stored), layer.In(2));
  }
  return site.Giving(std::move(node), std::move(patch));
}

// Whether a Gemm with this result can add `bias`.
bool FitsAsBias(const Shape& bias, const Shape& result) {
  if (!bias.ranked() || bias.rank() > 2) return false;
  for (int back = 1; back <= bias.rank(); ++back) {
    if (bias[-back] != 1 && !Same(bias[-back], result[-back])) return false;
  }
  return true;
}

}  // namespace

Outcome ScaleIntoWeights(const Site& site) {
  for (int input = 0; input < (site.Is(OpProperty::kCommutative) ? 2 : 1); ++input) {
    const std::optional<Site> layer = site.Producer(input);
    if (!layer ||
        (layer->kind() != "Conv" && layer->kind() != "ConvTranspose" && layer->kind() != "Gemm")) {
      continue;
    }
    const std::int64_t channels = site.ShapeOf(site.In(input))[1].constant().value_or(0);
    if (channels == 0 || !IsWideFloat(site.TypeOf(layer->In(1))) ||
        !site.IsConstant(layer->In(1)) || layer->IsQuantized()) {
      continue;
    }
    const std::optional<Affine> affine = AffineOf(site, input, channels);
    if (!affine) continue;
    if (!site.SoleProducer(input)) return Missed{kReadElsewhere};
    return FoldInto(site, *layer, *affine, channels);
  }
  return {};
}

Outcome MatMulAddIntoGemm(const Site& site) {
  for (const int input : {0, 1}) {
    const std::optional<Site> product = site.Producer(input);
    if (!product || product->kind() != "MatMul" || !IsFloat(site.TypeOf(site.Out())) ||
        site.ShapeOf(product->In(0)).rank() != 2 || site.ShapeOf(product->In(1)).rank() != 2 ||
        product->IsQuantized() || site.IsQuantized()) {
      continue;
    }
    if (!site.SoleProducer(input)) return Missed{kReadElsewhere};
    const ValueId bias = site.In(1 - input);
    if (!FitsAsBias(site.ShapeOf(bias), site.ShapeOf(site.In(input)))) {
      return Missed{"the addend may enlarge the result"};
    }
    // Older releases of ONNX Runtime do not add the bias to an empty sum.
    if (!Proven(Ge(site.ShapeOf(product->In(1))[0], 1))) return Missed{"the sums may be empty"};
    return site.Giving(
        {.op = "Gemm", .inputs = {product->In(0), product->In(1), bias}, .like = product->id()});
  }
  return {};
}

Outcome TransposeIntoGemm(const Site& site) {
  for (const int input : {0, 1}) {
    const std::optional<Site> transpose = site.Producer(input);
    if (!transpose || transpose->kind() != "Transpose" || transpose->IsQuantized() ||
        PermutationOf(*transpose) != Ints{1, 0}) {
      continue;
    }
    const std::string_view flag = input == 0 ? "transA" : "transB";
    NewNode node = site.Copy();
    node.inputs[input] = transpose->In(0);
    node.attributes = {IntAttribute::Single(flag, site.Int(flag, 0) == 0 ? 1 : 0)};
    return site.Giving(std::move(node));
  }
  return {};
}

Outcome PadIntoConv(const Site& site) {
  const std::optional<Site> pad = site.Producer(0);
  if (!pad || pad->kind() != "Pad" || pad->IsQuantized()) return {};
  const bool fills_zero = pad->In(2) ? site.IsAll(pad->In(2), 0) : pad->Float("value", 0) == 0;
  if (pad->String("mode", "constant") != "constant" || !fills_zero) {
    return Missed{"the Pad does not fill with zeros"};
  }
  const std::string_view automatic = site.String("auto_pad", "NOTSET");
  if (automatic != "NOTSET" && automatic != "VALID") return Missed{"the Conv pads by itself"};
  const std::optional<Ints> amounts = PadsOf(*pad);
  if (!amounts) return Missed{"the amounts are no constants"};
  const std::size_t rank = amounts->size() / 2;
  Ints pads = automatic == "NOTSET" ? site.IntList("pads") : Ints();
  if (rank < 3 || (!pads.empty() && pads.size() != 2 * (rank - 2))) return {};
  pads.resize(2 * (rank - 2));
  for (std::size_t i = 0; i < amounts->size(); ++i) {
    const std::size_t axis = i % rank;
    if ((*amounts)[i] < 0 || (axis < 2 && (*amounts)[i] != 0)) {
      return Missed{"the Pad crops, or pads the batch or the channels"};
    }
    if ((*amounts)[i] > 0 && !Proven(Ge(site.ShapeOf(pad->In(0))[static_cast<int>(axis)], 1))) {
      return Missed{"the Pad's operand may be empty"};
    }
    if (axis >= 2) pads[(i / rank * (rank - 2)) + axis - 2] += (*amounts)[i];
  }
  if (!site.SoleProducer(0)) return Missed{kReadElsewhere};
  NewNode node = site.Copy();
  node.inputs[0] = pad->In(0);
  node.attributes = {{.name = "pads", .values = pads}};
  node.without = {"auto_pad"};
  return site.Giving(std::move(node));
}

}  // namespace bbc::core::rewrite
