#include "driver/pipeline/rule_bridge.h"

#include <utility>

#include "diag/checks/solve.h"
#include "driver/pipeline/guard.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "rules/signature/overloads.h"

namespace bbc::core {
namespace {

void DelegateToPrevious(const Rule& previous, RuleContext& context) {
  if (!previous) {
    RuleContext::Fail(checks::kRuleFailed,
                      fmt::format("`{}` has no rule to delegate to", QualifiedName(context.op())),
                      "type the node in the wrapper, or add a rule before wrapping it");
  }
  previous(context);
}

}  // namespace

RulePatch WideningPatch(bbc::Rule rule) {
  return [rule = std::move(rule)](Rule previous) -> Rule {
    return Widened(std::move(previous), [rule](RuleContext& context) {
      RuleBridge::Run(context, [&](NodeContext& node) { rule(node); });
    });
  };
}

RulePatch WrappingPatch(RuleWrapper wrapper) {
  return [wrapper = std::move(wrapper)](Rule previous) -> Rule {
    bbc::Rule delegate = [previous = std::move(previous)](NodeContext& node) {
      RuleBridge::Of(node).Try([&](RuleContext& inner) { DelegateToPrevious(previous, inner); });
    };
    return [wrapper, delegate = std::move(delegate)](RuleContext& context) {
      RuleBridge::Run(context, [&](NodeContext& node) { wrapper(node, delegate); });
    };
  };
}

void RuleBridge::Run(RuleContext& context, absl::FunctionRef<void(NodeContext&)> rule) {
  RuleBridge bridge(context);
  NodeContext node(bridge);
  try {
    CallProgram("the rule for", context.op().name, [&] { rule(node); });
  } catch (...) {
    // After a failure the rule got empty answers, so what it threw then is a consequence.
    if (!bridge.failure_) throw;
  }
  if (bridge.failure_) std::rethrow_exception(bridge.failure_);
}

Dim RuleBridge::ToDim(Size size) { return size.known_ ? Dim(size.node_, size.offset_) : Dim(); }

Size RuleBridge::ToSize(Dim dim) {
  if (!dim.known()) return {};
  Size size(dim.offset());
  size.node_ = dim.node();
  return size;
}

}  // namespace bbc::core
