// Ops that change the element type.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "rules/operands.h"
#include "rules/tensor/arithmetic.h"
#include "rules/tensor/families.h"
#include "rules/tensor/known.h"
#include "rules/tensor/pointwise.h"

namespace bbc::core::tensor_rules {
namespace {

// Before opset 6, `to` names the type.
std::optional<ElementType> NamedCastTarget(const RuleContext& context) {
  static constexpr std::array<std::string_view, 13> kNamesByCode = {
      "FLOAT",  "UINT8", "INT8",    "UINT16", "INT16",  "INT32", "INT64",
      "STRING", "BOOL",  "FLOAT16", "DOUBLE", "UINT32", "UINT64"};
  const std::string_view name = context.String("to", "");
  const auto* const found = std::ranges::find(kNamesByCode, name);
  if (found == kNamesByCode.end()) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`to` is `{}`, which is not an element type", name),
                      SuggestName(name, kNamesByCode));
  }
  return ElementTypeFromCode(found - kNamesByCode.begin() + 1);
}

void SetConverted(RuleContext& context, ElementType to) {
  if (to == ElementType::kUndefined) return KeepShape(context);
  if (to == context.ElementTypeOf(In(0))) return SetReshaped(context, context.InputShape(0));
  const Contents& source = KnownContents(context, 0);
  Contents contents =
      MapElements(source, [&](const Element& element) { return Convert(context, element, to); });
  if (contents.elements.empty()) {
    const Extremes extremes = ExtremesOf(source);
    if (Holds(to, extremes.least) && Holds(to, extremes.greatest)) contents = Spanning(extremes);
  }
  SetTensor(context, 0, context.InputShape(0), std::move(contents));
}

void CastRule(RuleContext& context) {
  const std::optional<ElementType> to =
      context.opset() < 6 ? NamedCastTarget(context) : ElementTypeAttribute(context, "to");
  if (to) context.Narrow(Out(0), *to);
  SetConverted(context, to.value_or(ElementType::kUndefined));
}

void CastLikeRule(RuleContext& context) { SetConverted(context, context.ElementTypeOf(In(1))); }

void BitCastRule(RuleContext& context) {
  const ElementType from = context.ElementTypeOf(In(0));
  if (const std::optional<ElementType> to = ElementTypeAttribute(context, "to")) {
    context.Narrow(Out(0), *to);
    if (from != ElementType::kUndefined && BitWidth(from) != BitWidth(*to)) {
      RuleContext::Fail(checks::kTypeNotAllowed,
                        fmt::format("{} has {} bits, but {} has {}", NameOf(from), BitWidth(from),
                                    NameOf(*to), BitWidth(*to)),
                        "choose a type of the same width, or convert the values with Cast");
    }
  }
  KeepShape(context);
}

}  // namespace

void AddCastRules(RuleRegistry& registry) {
  registry.Add("", {"BitCast"}, BitCastRule);
  registry.Add("", {"Cast"}, CastRule);
  registry.Add("", {"CastLike"}, CastLikeRule);
}

}  // namespace bbc::core::tensor_rules
