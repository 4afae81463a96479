#include <span>
#include <utility>

#include "base/text.h"
#include "bbc/rule.h"
#include "diag/checks/bindings.h"
#include "diag/checks/solve.h"
#include "driver/pipeline/rule_bridge.h"
#include "fmt/format.h"
#include "rules/operands.h"

namespace bbc {
namespace {

using core::RuleBridge;
using core::RuleContext;

core::TypeSet LeavesNamed(const RuleContext& context, std::string_view id) {
  const core::Lattice& lattice = context.lattice();
  const core::TypeId type = lattice.Find(id);
  if (!type) {
    RuleContext::Fail(core::checks::kUnknownType,
                      fmt::format("the rule names a type `{}`, which does not exist", id),
                      core::SuggestName(id, lattice.Names()));
  }
  return lattice.Leaves(type);
}

std::vector<Size> PublicSizes(std::span<const core::Dim> dims) {
  std::vector<Size> sizes;
  for (const core::Dim dim : dims) sizes.push_back(RuleBridge::ToSize(dim));
  return sizes;
}

void RequireDimAtMost(RuleContext& context, core::Dim a, core::Dim b, std::string_view what) {
  context.Require(core::Le(a, b), [&] {
    return core::Failure{.check = &core::checks::kShapeMismatch,
                         .message = fmt::format("{}: {} must be at most {}", what, a, b),
                         .help = "change the operands to sizes that the op takes"};
  });
}

}  // namespace

int NodeContext::opset() const { return bridge_.context().opset(); }
int NodeContext::input_count() const { return bridge_.context().input_count(); }
int NodeContext::output_count() const { return bridge_.context().output_count(); }
bool NodeContext::HasInput(int input) const { return bridge_.context().Has(core::In(input)); }
bool NodeContext::failed() const { return bridge_.failed(); }

std::optional<std::int64_t> NodeContext::Int(std::string_view attribute) const {
  return bridge_.Try([&](RuleContext& context) { return context.Int(attribute); });
}

std::optional<float> NodeContext::Float(std::string_view attribute) const {
  return bridge_.Try([&](RuleContext& context) -> std::optional<float> {
    if (context.FindAttribute(attribute) == nullptr) return std::nullopt;
    return context.Float(attribute, 0);
  });
}

std::optional<std::string> NodeContext::String(std::string_view attribute) const {
  return bridge_.Try([&](RuleContext& context) -> std::optional<std::string> {
    if (context.FindAttribute(attribute) == nullptr) return std::nullopt;
    return std::string(context.String(attribute, ""));
  });
}

std::optional<std::vector<std::int64_t>> NodeContext::Ints(std::string_view attribute) const {
  return bridge_.Try([&](RuleContext& context) -> std::optional<std::vector<std::int64_t>> {
    const auto list = context.IntList(attribute);
    if (!list) return std::nullopt;
    return std::vector(list->begin(), list->end());
  });
}

std::string NodeContext::InputType(int input) const {
  return bridge_.Try([&](RuleContext& context) {
    const core::TypeSet types = context.Types(core::In(input));
    if (HasInput(input) && !types.only()) context.Defer();
    return context.lattice()[context.lattice().Cover(types)].id;
  });
}

void NodeContext::RequireInputType(int input, const std::vector<std::string>& types) {
  bridge_.Try([&](RuleContext& context) {
    core::TypeSet allowed;
    for (const std::string& type : types) allowed = allowed | LeavesNamed(context, type);
    context.Narrow(core::In(input), allowed);
  });
}

void NodeContext::SetOutputType(int output, std::string_view type) {
  bridge_.Try(
      [&](RuleContext& context) { context.Narrow(core::Out(output), LeavesNamed(context, type)); });
}

void NodeContext::RequireSameType(int input, int other_input) {
  bridge_.Try(
      [&](RuleContext& context) { context.Equate(core::In(input), core::In(other_input)); });
}

void NodeContext::CopyType(int input, int output) {
  bridge_.Try([&](RuleContext& context) {
    context.Equate(core::In(input), core::Out(output));
    const core::Form form = context.Input(input).form;
    if (form.known() && form != context.Output(output).form) {
      context.SetOutput(output, {.shape = context.Output(output).shape, .form = form});
    }
  });
}

std::optional<Shape> NodeContext::InputShape(int input) const {
  return bridge_.Try([&](RuleContext& context) {
    const core::Shape& shape = context.InputShape(input);
    return shape.ranked() ? std::optional(PublicSizes(shape.dims())) : std::nullopt;
  });
}

std::optional<std::vector<Size>> NodeContext::InputElements(int input) const {
  return bridge_.Try([&](RuleContext& context) {
    const std::optional<core::Dims> elements = core::InputDims(context, input);
    return elements ? std::optional(PublicSizes(*elements)) : std::nullopt;
  });
}

void NodeContext::SetOutputShape(int output, const Shape& shape) {
  bridge_.Try([&](RuleContext& context) {
    core::Dims dims;
    for (const Size size : shape) {
      dims.push_back(RuleBridge::ToDim(size));
      RequireDimAtMost(context, 0, dims.back(), "no size is negative");
    }
    const core::Form form = context.Output(output).form;
    context.SetOutput(output,
                      {.shape = std::move(dims), .form = form.known() ? form : core::Form()});
  });
}

Size NodeContext::DataDependent(std::string_view name, Size min, Size max) {
  return bridge_.Try([&](RuleContext& context) {
    const core::Dim least = min.known() ? RuleBridge::ToDim(min) : 0;
    return RuleBridge::ToSize(context.DataDependent(name, least, RuleBridge::ToDim(max)));
  });
}

void NodeContext::RequireEqual(Size a, Size b, std::string_view what) {
  bridge_.Try([&](RuleContext& context) {
    core::RequireEqual(context, RuleBridge::ToDim(a), RuleBridge::ToDim(b), what);
  });
}

void NodeContext::RequireAtMost(Size a, Size b, std::string_view what) {
  bridge_.Try([&](RuleContext& context) {
    RequireDimAtMost(context, RuleBridge::ToDim(a), RuleBridge::ToDim(b), what);
  });
}

void NodeContext::Fail(std::string_view message, std::string_view help) {
  bridge_.Try([&](RuleContext&) {
    RuleContext::Fail(core::checks::kRuleFailed, std::string(message), std::string(help));
  });
}

bool NodeContext::Accepts(const Rule& rule) {
  return bridge_.Try([&](RuleContext& context) {
    return !context.Trial([&](RuleContext& trial) {
      RuleBridge::Run(trial, [&](NodeContext& node) { rule(node); });
    });
  });
}

}  // namespace bbc
