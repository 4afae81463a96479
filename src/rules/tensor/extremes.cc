#include "rules/tensor/extremes.h"

#include <string_view>

#include "rules/operands.h"

namespace bbc::core::tensor_rules {
namespace {

constexpr int kLongestCountingChain = 4;

Dim GreatestOfBoth(Dim a, Cond a_empty, Dim b, Cond b_empty) {
  const Dim both = Max(a, b);
  if (!both.known()) return {};
  // A part that is empty often loses anyway, which keeps the formula short.
  const Dim with_a = Proven(Or(Not(b_empty), Le(b, a))) ? both : Select(b_empty, a, both);
  return Proven(Or(Not(a_empty), Le(a, b))) ? with_a : Select(a_empty, b, with_a);
}

Dim OnlyElement(const RuleContext& context, ValueId value) {
  const Fact& fact = context.FactOf(value);
  if (fact.shape.ElementCount() != 1) return {};
  return AsDim(CommonElement(fact.stored ? context.ContentsOf(fact.stored) : fact.contents));
}

Dim StepAfter(const RuleContext& context, NodeId producer, int depth) {
  const Model& model = context.model();
  if (!producer || depth == 0 || !model.OpOf(producer).domain.empty()) return {};
  const std::string_view op = model.OpOf(producer).name;
  const auto& inputs = model.nodes[producer].inputs;
  if (op == "Range" && inputs.size() == 3) return OnlyElement(context, inputs[2]);
  if (inputs.empty() || !inputs[0]) return {};
  const Dim step = StepAfter(context, model.values[inputs[0]].producer, depth - 1);
  if (op == "Neg") return -step;
  const Dim operand = inputs.size() == 2 ? OnlyElement(context, inputs[1]) : Dim();
  if (op == "Mul") return step * operand;
  return operand.known() && (op == "Add" || op == "Sub") ? step : Dim();
}

}  // namespace

Part PartOf(const RuleContext& context, int input) {
  return {.extremes = ExtremesOf(KnownContents(context, input)),
          .empty = IsEmpty(context.InputShape(input))};
}

Part United(const Part& a, const Part& b) {
  if (a.empty.is_true()) return b;
  if (b.empty.is_true()) return a;
  return {
      .extremes = {.least = -GreatestOfBoth(-a.extremes.least, a.empty, -b.extremes.least, b.empty),
                   .greatest =
                       GreatestOfBoth(a.extremes.greatest, a.empty, b.extremes.greatest, b.empty)},
      .empty = And(a.empty, b.empty)};
}

Dim CountingStep(RuleContext& context, int input) {
  // Extremes are known only if nothing wrapped around on the way.
  const Fact& fact = context.Input(input);
  if (fact.shape.rank() != 1 || !fact.contents.least.known() || !fact.contents.greatest.known()) {
    return {};
  }
  return StepAfter(context, context.ProducerOf(input), kLongestCountingChain);
}

Extremes ExtremesOfRemainders(RuleContext& context) {
  const Dim divisor = AsDim(CommonElement(KnownContents(context, 1)));
  const auto [least, greatest] = ExtremesOf(KnownContents(context, 0));
  if (!least.known() || !Proven(Gt(divisor, 0))) return {};
  const Dim step = CountingStep(context, 0);
  if (step != 1 && step != -1) return {};
  const Dim first = Mod(least, divisor);
  const Dim unwrapped = first + greatest - least;
  return {.least = Select(Lt(unwrapped, divisor), first, 0),
          .greatest = Min(unwrapped, divisor - 1)};
}

}  // namespace bbc::core::tensor_rules
