#include "ops/properties.h"

#include <array>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace bbc::core {
namespace {

struct PropertyRow {
  OpProperty property;
  std::string_view domain;
  std::string_view names;  // Each between spaces.
};

constexpr std::string_view kMicrosoft = "com.microsoft";

constexpr auto kPropertyRows = std::to_array<PropertyRow>({
    {OpProperty::kRandom, "",
     " Bernoulli Dropout Multinomial RandomNormal RandomNormalLike RandomUniform"
     " RandomUniformLike "},
    {OpProperty::kRandom, kMicrosoft, " BiasDropout BitmaskBiasDropout BitmaskDropout Sampling "},
    {OpProperty::kConstant, "", " Constant "},
    {OpProperty::kView, "", " Flatten Identity Reshape Squeeze Unsqueeze "},
    {OpProperty::kConverts, "", " Cast CastLike "},
    {OpProperty::kDropsOut, "", " Dropout "},
    {OpProperty::kReadsShape, "", " Shape Size "},
    {OpProperty::kBroadcasts, "",
     " Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less"
     " LessOrEqual Max Mean Min Mod Mul Or PRelu Pow StringConcat Sub Sum Where Xor "},
    // Not Max and Min: which of a NaN and a number, or of two zeros, they give depends on the
    // order.
    {OpProperty::kCommutative, "",
     " Add And BitwiseAnd BitwiseOr BitwiseXor Equal Mean Mul Or Sum Xor "},
    {OpProperty::kQuantizes, "", " DequantizeLinear QuantizeLinear "},
    {OpProperty::kQuantizes, kMicrosoft, " DequantizeLinear QuantizeLinear "},
    {OpProperty::kUnsafeInPlace, "ai.onnx.ml", " Normalizer "},
    {OpProperty::kUnsafeInPlace, kMicrosoft, " DecoderMaskedMultiHeadAttention MoE QMoE "},
});

// These run code that the model does not show, or read the graph around them.
constexpr std::string_view kOpaqueOps = " EPContext Gradient Snpe ";

}  // namespace

OpProperties PropertiesOf(std::string_view domain, std::string_view name) {
  const std::string word = absl::StrCat(" ", name, " ");
  OpProperties properties;
  for (const PropertyRow& row : kPropertyRows) {
    if (row.domain == domain && absl::StrContains(row.names, word)) properties.Add(row.property);
  }
  if (!properties.Has(OpProperty::kRandom) && !absl::StrContains(kOpaqueOps, word)) {
    properties.Add(OpProperty::kPure);
  }
  return properties;
}

}  // namespace bbc::core
