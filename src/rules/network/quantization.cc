#include "rules/network/quantization.h"

#include <cstdint>
#include <optional>

#include "rules/network/families.h"
#include "rules/operands.h"
#include "rules/signature/signature_rule.h"

namespace bbc::core {
namespace {

// Scales come one for the tensor, one for each slice along an axis, or one for each block.
void CheckScales(RuleContext& context) {
  const Shape& input = context.InputShape(0);
  const Shape& scale = context.InputShape(1);
  const std::optional<std::int64_t> block = OptionalCount(context, "block_size");
  const std::int64_t axis = context.Int("axis", 1);
  if (block) {
    if (input.ranked()) NormalizeAxis(axis, input.rank());
    const Shape blocks = input.With(axis, CeilDiv(input[axis], *block));
    ExpectShape(context, 2, ExpectShape(context, 1, blocks, "the scale"), "the zero point");
    return;
  }
  RequireRankBetween(context, 1, 0, 1);
  // The axis of a single scale is never looked at.
  if (input.ranked() && Prove(Ne(scale[0], 1)) == Truth::kYes) NormalizeAxis(axis, input.rank());
  ExpectOneOrEach(context, 1, input[axis], "the scale");
  if (scale.rank() == 1 && Proven(Ne(scale[0], 1))) RequireRankBetween(context, 2, 1, 1);
  ExpectElementCount(context, 2, scale.ElementCount(), "the zero point");
}

// Applies `output_dtype`, and tells whether the node sets it.
bool NarrowToOutputType(RuleContext& context) {
  if (context.Int("output_dtype", 0) == 0) return false;
  const std::optional<ElementType> type = ElementTypeAttribute(context, "output_dtype");
  if (type) context.Narrow(Out(0), *type);
  return type.has_value();
}

}  // namespace

void QuantizeLinear(RuleContext& context) {
  const bool stated = NarrowToOutputType(context);
  if (!stated && !context.Has(In(2))) context.Narrow(Out(0), ElementType::kU8);
  CheckScales(context);
  KeepShape(context);
}

void DequantizeLinear(RuleContext& context) {
  if (!NarrowToOutputType(context)) context.Equate(In(1), Out(0));
  CheckScales(context);
  KeepShape(context);
}

void AddQuantizationRules(RuleRegistry& registry) {
  registry.Add("", {"QuantizeLinear"}, QuantizeLinear);
  registry.Add("", {"DequantizeLinear"}, DequantizeLinear);
  registry.Add("", {"DynamicQuantizeLinear"},
               SignatureRule({"(f32[...]) -> (u8[...], f32[], u8[])"}));
}

}  // namespace bbc::core
