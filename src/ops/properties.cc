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
    {OpProperty::kRearranges, "",
     " Expand Flatten Identity Reshape Squeeze Tile Transpose Unsqueeze "},
    {OpProperty::kSelects, "", " Compress NonMaxSuppression NonZero Unique "},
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
    {OpProperty::kConcatenates, "", " Concat "},
    {OpProperty::kUnsafeInPlace, "ai.onnx.ml", " Normalizer "},
    {OpProperty::kUnsafeInPlace, kMicrosoft, " DecoderMaskedMultiHeadAttention MoE QMoE "},
});

struct ProductRow {
  ProductKind kind;
  std::string_view domain;
  std::string_view names;  // Each between spaces.
};

constexpr auto kProductRows = std::to_array<ProductRow>({
    {ProductKind::kMatrix, "", " Gemm MatMul MatMulInteger QLinearMatMul "},
    {ProductKind::kMatrix, kMicrosoft,
     " DynamicQuantizeMatMul FusedGemm FusedMatMul FusedMatMulActivation GemmFastGelu GemmFloat8"
     " MatMulBlockQuantizedFp4Weight MatMulBlockQuantizedFp8Weight MatMulBnb4 MatMulFpQ4"
     " MatMulInteger16 MatMulIntegerToFloat MatMulNBits QGemm TransposeMatMul "},
    {ProductKind::kConvolution, "",
     " CausalConvWithState Conv ConvInteger DeformConv QLinearConv "},
    {ProductKind::kConvolution, kMicrosoft, " FusedConv NhwcConv NhwcFusedConv QLinearConv "},
    {ProductKind::kConvolution, "com.microsoft.nchwc", " Conv "},
    {ProductKind::kTransposedConvolution, "", " ConvTranspose "},
    {ProductKind::kTransposedConvolution, kMicrosoft, " ConvTransposeWithDynamicPads "},
    {ProductKind::kRecurrence, "", " GRU LSTM RNN "},
    {ProductKind::kRecurrence, kMicrosoft, " DynamicQuantizeLSTM "},
    {ProductKind::kAttention, "", " Attention "},
    {ProductKind::kAttention, "ai.onnx.preview", " FlexAttention "},
    {ProductKind::kAttention, kMicrosoft,
     " DecoderMaskedMultiHeadAttention GroupQueryAttention MultiHeadAttention "},
    {ProductKind::kProjectedAttention, kMicrosoft,
     " Attention DecoderMaskedSelfAttention QAttention "},
    {ProductKind::kEinsum, "", " Einsum "},
    {ProductKind::kIrregular, "", " GroupedMatMul LinearAttention "},
    {ProductKind::kIrregular, "ai.onnx.ml",
     " LinearClassifier LinearRegressor SVMClassifier SVMRegressor "},
    {ProductKind::kIrregular, kMicrosoft,
     " AttnLSTM CausalConvWithState CDist DecoderAttention DynamicSparseAttention EngramGate"
     " EPContext GatedDeltaNet GatedDeltaNetStateReplay GatedRelativePositionBias"
     " HyperConnectionLowRankMix HyperConnectionPostMix HyperConnectionPreMix LinearAttention"
     " LongformerAttention Mamba2Verify MatMulNBitsMlp MatMulNBitsQkv MatMulNBitsQLoRA MatMulPacked"
     " MoE MoEGroupRouter MoEPacked PackedAttention PackedMultiHeadAttention"
     " PackedSparseAttentionIndexer PagedAttention QMoE QOrderedAttention"
     " QOrderedLongformerAttention QOrderedMatMul RouterGateUpProj Snpe SparseAttention"
     " SparseAttentionIndexer SparsePagedAttention SparseToDenseMatMul VarlenCausalConvWithState"
     " WordConvEmbedding "},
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
  for (const ProductRow& row : kProductRows) {
    if (row.domain == domain && absl::StrContains(row.names, word)) properties.product = row.kind;
  }
  if (!properties.Has(OpProperty::kRandom) && !absl::StrContains(kOpaqueOps, word)) {
    properties.Add(OpProperty::kPure);
  }
  return properties;
}

}  // namespace bbc::core
