#include "diag/checks/solve.h"
#include "rules/flow/flow.h"

namespace bbc::core {
namespace {

void OptionalRule(RuleContext& context) {
  if (context.Has(In(0))) {
    context.Equate(In(0), Out(0));
    const Fact& inner = context.Input(0);
    context.SetOutput(0, {.shape = inner.shape,
                          .form = inner.form.Inside(Container::kOptional),
                          .length = inner.length,
                          .parts = inner.parts});
    return;
  }
  const Attribute* attribute = context.FindAttribute("type");
  if (attribute == nullptr || attribute->type == nullptr) {
    RuleContext::Fail(checks::kMissingAttribute, "Optional needs an input or the attribute `type`",
                      "set `type` to the type that the empty optional stands for");
  }
  const DeclaredType& type = *attribute->type;
  if (type.element != ElementType::kUndefined) context.Narrow(Out(0), type.element);
  context.SetOutput(0, {.form = type.form.Inside(Container::kOptional)});
}

bool IsEmptyOptional(RuleContext& context) {
  const NodeId producer = context.ProducerOf(0);
  if (!producer) return false;
  const Op& op = context.model().OpOf(producer);
  const std::span<const ValueId> inputs = context.model().nodes[producer].inputs;
  return op.domain.empty() && op.name == "Optional" && (inputs.empty() || !inputs[0]);
}

void OptionalGetElementRule(RuleContext& context) {
  context.Equate(In(0), Out(0));
  if (IsEmptyOptional(context)) {
    RuleContext::Fail(checks::kInvalidOperand, "the optional is empty",
                      "give it a value, or guard this node with OptionalHasElement");
  }
  Fact fact = context.Input(0);
  if (fact.form.outermost() == Container::kOptional) fact.form = fact.form.Inner();
  context.SetOutput(0, std::move(fact));
}

void OptionalHasElementRule(RuleContext& context) {
  Fact fact{.shape = Shape::Scalar()};
  if (IsEmptyOptional(context)) fact.contents.elements = {Cond(false)};
  context.SetOutput(0, std::move(fact));
}

}  // namespace

void AddOptionalRules(RuleRegistry& registry) {
  registry.Add("", {"Optional"}, OptionalRule);
  registry.Add("", {"OptionalGetElement"}, OptionalGetElementRule);
  registry.Add("", {"OptionalHasElement"}, OptionalHasElementRule);
}

}  // namespace bbc::core
