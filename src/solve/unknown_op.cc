#include "solve/unknown_op.h"

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/declarations.h"
#include "solve/engine/regions.h"
#include "solve/engine/solver.h"
#include "solve/explain/report.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxOpsWithSuggestions = 64;
constexpr std::string_view kContribDomain = "com.microsoft";

std::string HelpForUnknownOp(const Solver& solver, const Op& op) {
  constexpr std::string_view kDescribe =
      "describe it under `ops` in spec.json: `bbc init` prints an entry to start from";
  if (solver.solution.unknown_ops.size() > kMaxOpsWithSuggestions) return std::string(kDescribe);
  if (op.domain.empty() && solver.rules.HasOwnRule(kContribDomain, op.name)) {
    return fmt::format("set its domain to `{}`, or {}", kContribDomain, kDescribe);
  }
  const auto known = solver.rules.OwnOps();
  std::vector<std::string_view> names;
  for (const auto& [domain, name] : known) {
    if (domain == op.domain && name != op.name) names.emplace_back(name);
  }
  const auto nearest = NearestName(op.name, names);
  return nearest ? fmt::format("did you mean `{}`? If not, {}", *nearest, kDescribe)
                 : std::string(kDescribe);
}

}  // namespace

void SolveUnknownOp(RuleContext& context) {
  Solver& solver = context.solver();
  context.GiveUp("bbc has no rule for this op");
  if (!solver.scopes.current().quiet) {
    const std::string name = QualifiedName(context.op());
    solver.solution.unknown_ops.insert(context.node().op);
    solver.findings.ReportOnce(checks::kUnknownOp, name, [&] {
      return DiagnosticInFrame(
          context, fmt::format("there is no rule for `{}`, so its results are not checked", name),
          HelpForUnknownOp(solver, context.op()));
    });
  }
  SolveOpaqueRegions(context);
  for (int i = 0; i < context.output_count(); ++i) {
    context.SetOutput(i, {.form = Form::Unknown()});
    AdoptDeclaration(context, i);
  }
}

}  // namespace bbc::core
