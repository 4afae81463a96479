#include "rules/flow/flow.h"

#include <utility>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/builtin.h"
#include "rules/operands.h"

namespace bbc::core {

void AddFlowRules(RuleRegistry& registry) {
  registry.MarkValuePreserving("", "Identity");
  AddBranchRules(registry);
  AddLoopRules(registry);
  AddScanRules(registry);
  AddSequenceRules(registry);
  AddOptionalRules(registry);
}

Cond TruthOf(const RuleContext& context, const Fact& fact) {
  const Contents& contents = fact.stored ? context.ContentsOf(fact.stored) : fact.contents;
  const Cond* truth =
      contents.elements.size() == 1 ? std::get_if<Cond>(contents.elements.data()) : nullptr;
  return truth != nullptr ? *truth : Cond();
}

Dim IntegerOf(const RuleContext& context, const Fact& fact) {
  if (!fact.form.plain() || fact.shape.ElementCount() != 1) return {};
  const Contents& contents = fact.stored ? context.ContentsOf(fact.stored) : fact.contents;
  const Dim* value =
      contents.elements.size() == 1 ? std::get_if<Dim>(contents.elements.data()) : nullptr;
  return value != nullptr ? *value : Dim();
}

void RequireOneElement(RuleContext& context, int input, std::string_view what,
                       std::string_view help) {
  const Shape& shape = context.InputShape(input);
  context.Require(Eq(shape.ElementCount(), 1), [&] {
    return Failure{&checks::kShapeMismatch,
                   fmt::format("{} has shape {}, and must have one element", what, shape),
                   std::string(help)};
  });
}

void RequireTensorResult(const Fact& result, int index) {
  if (!result.form.known() || result.form.plain()) return;
  RuleContext::Fail(checks::kTypeNotAllowed,
                    fmt::format("output {} of the body is {}, and only tensors can be collected",
                                index, result.form.Around("tensor")),
                    "have the body give a tensor there");
}

Shape WithAxis(const Shape& shape, std::int64_t axis, Dim size, std::string_view what) {
  if (!shape.ranked()) return {};
  Dims dims = shape.dims();
  dims.insert(dims.begin() + NormalizeAxis(axis, shape.rank() + 1, what), size);
  return dims;
}

void RequireRegionArity(const RuleContext& context, GraphId graph, int inputs, int outputs) {
  const Graph& region = context.model().graphs[graph];
  const auto require = [&](std::string_view noun, std::size_t count, int wanted) {
    if (std::cmp_equal(count, wanted)) return;
    RuleContext::Fail(
        checks::kWrongArity,
        fmt::format("`{}` has {}, and this {} needs {}", region.attribute,
                    Counted(static_cast<std::int64_t>(count), noun), context.op().name, wanted),
        fmt::format("make the {}s of the subgraph match those of the node", noun));
  };
  require("input", region.inputs.size(), inputs);
  require("output", region.outputs.size(), outputs);
}

}  // namespace bbc::core
