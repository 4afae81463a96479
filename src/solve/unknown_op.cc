#include "solve/unknown_op.h"

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/declarations.h"
#include "solve/regions.h"
#include "solve/report.h"
#include "solve/solver.h"

namespace bbc::core {

void SolveUnknownOp(RuleContext& context) {
  Solver& solver = context.solver();
  context.GiveUp("bbc has no rule for this op");
  if (!solver.scopes.current().quiet) {
    const std::string name = QualifiedName(context.op());
    solver.findings.ReportOnce(checks::kUnknownOp, name, [&] {
      solver.solution.unknown_ops.push_back(context.node().op);
      return DiagnosticInFrame(
          context, fmt::format("there is no rule for `{}`, so its results are not checked", name),
          "describe it under `ops` in spec.json: `bbc init` prints an entry to start from");
    });
  }
  for (const Attribute& attribute : context.node().attributes) {
    if (!attribute.graph) continue;
    // It may run any number of times.
    SolveRegion(context, attribute.graph, {}, {.repeats_from = SymbolMark(context)});
  }
  for (int i = 0; i < context.output_count(); ++i) {
    context.SetOutput(i, {.form = Form::Unknown()});
    AdoptDeclaration(context, i);
  }
}

}  // namespace bbc::core
