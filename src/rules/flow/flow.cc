#include "rules/flow/flow.h"

#include <utility>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/builtin.h"

namespace bbc::core {

void AddFlowRules(RuleRegistry& registry) {
  registry.MarkValuePreserving("", "Identity");
  AddBranchRules(registry);
  AddLoopRules(registry);
  AddSequenceRules(registry);
  AddOptionalRules(registry);
}

Cond TruthOf(const RuleContext& context, const Fact& fact) {
  const Contents& contents = fact.stored ? context.ContentsOf(fact.stored) : fact.contents;
  const Cond* truth =
      contents.elements.size() == 1 ? std::get_if<Cond>(contents.elements.data()) : nullptr;
  return truth != nullptr ? *truth : Cond();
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
