#include "rules/tensor/sizes.h"

#include <algorithm>
#include <optional>

#include "dims/env.h"
#include "rules/operands.h"

namespace bbc::core::tensor_rules {
namespace {

// A bound from above on `value` in terms of input sizes alone; else unknown.
Dim InputBound(const RuleContext& context, Dim value) {
  constexpr int kLongestBoundChain = 4;
  const DimEnv& env = context.env();
  Dim bound = value;
  for (int i = 0; i < kLongestBoundChain && StageOf(bound) == DimStage::kData; ++i) {
    bound = Substitute(bound, [&](SymbolId id) {
      const Symbol& symbol = env.symbol(id);
      return symbol.stage == DimStage::kData ? std::optional(symbol.max) : std::nullopt;
    });
  }
  return StageOf(bound) <= DimStage::kInput && Proven(Le(value, bound)) ? bound : Dim();
}

// Whether each dim may still be as large as in everyday use, with the others small.
bool LeavesRoom(Cond bound) {
  constexpr std::int64_t kEverydaySize = 1 << 16;
  return std::ranges::all_of(SymbolsOf(bound), [&](SymbolId large) {
    const auto size = [&](SymbolId id) { return std::optional(id == large ? kEverydaySize : 1); };
    return Evaluate(bound, size).value_or(false);
  });
}

}  // namespace

bool IsMultipleOf(Dim a, Dim b) { return a.known() && b.known() && FloorDiv(a, b) * b == a; }

bool ZeroImpliesZero(Dim a, Dim b) {
  if (IsMultipleOf(b, a)) return true;
  if (IsMultipleOf(a, b) && Proven(Ne(FloorDiv(a, b), 0))) return true;
  return Proven(Or(Ne(a, 0), Eq(b, 0)));
}

bool StaysWithin(RuleContext& context, Dim value, std::int64_t limit) {
  // Assuming half the limit leaves room for the arithmetic that follows, so one assumption does.
  const auto at_most_limit = [&](Dim side) {
    if (Proven(Le(side, limit))) return true;
    const Dim bound = InputBound(context, side);
    if (!bound.known()) return false;
    const Cond assumed = Le(bound, limit - (limit / 2));
    return Proven(Le(bound, limit)) || (LeavesRoom(assumed) && context.Assume(assumed));
  };
  return value.known() && at_most_limit(value) && at_most_limit(-value);
}

}  // namespace bbc::core::tensor_rules
