#include "solve/explain/report.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "diag/checks/slots.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "ir/locate.h"
#include "solve/engine/solver.h"
#include "solve/explain/load_refusal.h"
#include "solve/explain/provenance.h"

namespace bbc::core {
namespace {

// Runtimes check these when they load a model, even in a branch that is never taken.
bool IsFoundAtLoad(const Failure& failure) {
  static constexpr std::array kChecks = {
      &checks::kWrongArity,       &checks::kUnknownAttribute,    &checks::kMissingAttribute,
      &checks::kInvalidAttribute, &checks::kTypeMismatch,        &checks::kTypeNotAllowed,
      &checks::kNoSuchOp,         &checks::kDeclaredTypeMismatch};
  return !failure.only_when_run && std::ranges::find(kChecks, failure.check) != kChecks.end();
}

std::string TypeTextIn(const RuleContext& context, ValueId value) {
  Solver& solver = context.solver();
  const std::string text = DescribeType(solver.lattice, solver.TypesOf(context.frame(), value),
                                        *solver.scopes.Current(context.frame()[value].fact));
  const bool bare = !solver.model.conventions.has_shapes && text.ends_with("[...]");
  return bare ? text.substr(0, text.rfind('[')) : text;
}

// What repeats of one fault have in common, such as the same layer in 32 blocks: the op, and the
// types or sizes at fault. A failure that names neither follows from the node as a whole.
std::string CauseOf(const RuleContext& context, const Failure& failure) {
  std::string cause =
      fmt::format("{} {}", context.node().op.index(), fmt::join(failure.sizes, ","));
  for (const Failure::Side& side : failure.sides) {
    cause += context.lattice().Describe(context.Types(side.type)) + ";";
  }
  if (!failure.sides.empty() || !failure.sizes.empty()) return cause;
  cause += fmt::format("{} {}", context.input_count(), context.output_count());
  for (const Attribute& each : context.node().attributes) {
    cause += fmt::format(" {}", each.name);
    if (failure.check == &checks::kUnknownAttribute) continue;
    cause += fmt::format("={}{}{}", fmt::join(each.ints, ","), fmt::join(each.floats, ","),
                         fmt::join(each.strings, ","));
  }
  for (int i = 0; i < context.input_count() && !IsFoundAtLoad(failure); ++i) {
    cause += ToString(context.InputShape(i));
  }
  return cause;
}

// An operand's type that a slot decides is changed in the spec, of which its rule knows nothing.
std::string HelpFor(const RuleContext& context, const Failure& failure) {
  const auto slots = std::ranges::count_if(failure.sides, [&](const Failure::Side& side) {
    return side.type && context.solver().types.Origin(side.type).shared >= 0;
  });
  if (slots == 0 || !failure.sides.front().value || failure.check == &checks::kBundleMismatch) {
    return failure.help.empty() ? std::string(failure.check->explanation) : failure.help;
  }
  if (slots > 1) {
    return "give both ports one `storage` type in the spec, or convert the value with a Codec or a "
           "Cast";
  }
  return fmt::format(
      "give {} a value of the type that it takes, or change that port's `storage` type in the spec",
      context.op().name);
}

Diagnostic Explain(const RuleContext& context, const Failure& failure) {
  Diagnostic diagnostic = DiagnosticInFrame(context, failure.message, HelpFor(context, failure));
  diagnostic.notes = failure.notes;
  const auto add_notes = [&](std::vector<std::string> notes) {
    std::ranges::move(notes, std::back_inserter(diagnostic.notes));
  };
  add_notes(TraceTypes(context.solver(), context.frame(), failure.sides));
  if (!IsFoundAtLoad(failure) && failure.check != &checks::kNoMatchingSignature) {
    add_notes(TraceShapes(context, failure.sizes));
  }
  return diagnostic;
}

void RecordTypeConflict(const RuleContext& context, const Failure& failure) {
  Solver& solver = context.solver();
  const auto element = [&](std::size_t side) {
    return side < failure.sides.size() ? ElementOf(context.Types(failure.sides[side].type).only())
                                       : ElementType::kUndefined;
  };
  for (std::size_t side = 0; side < failure.sides.size(); ++side) {
    const TypeVar type = failure.sides[side].type;
    solver.solution.type_conflicts.push_back(
        {.node = context.node_id(),
         .origin = type ? solver.types.Origin(type) : TypeOrigin(),
         .has = element(side),
         .wanted = element(side == 0 ? 1 : 0)});
  }
}

void HoldIfProbing(const RuleContext& context, const Failure& failure) {
  Scope& scope = context.solver().scopes.current();
  if (!scope.probing || scope.dead || IsFoundAtLoad(failure)) return;
  scope.failures.push_back({.check = failure.check,
                            .cause = CauseOf(context, failure),
                            .diagnostic = Explain(context, failure),
                            .node = context.node_id()});
}

}  // namespace

void ReportFailure(RuleContext& context, const Failure& failure) {
  Solver& solver = context.solver();
  solver.scopes.current().failed_quietly |=
      solver.scopes.current().quiet && !solver.scopes.current().dead;
  solver.scopes.current().unfit = true;
  // An op may have changed in an opset that we do not know.
  if (context.op().opset_too_new) return;
  if (solver.scopes.current().quiet) return HoldIfProbing(context, failure);
  RecordTypeConflict(context, failure);
  const std::string cause = CauseOf(context, failure);
  if (IsFoundAtLoad(failure) || solver.scopes.unconditional()) {
    solver.findings.ReportOnce(*failure.check, cause, [&] { return Explain(context, failure); });
  } else if (IsRefusedAtLoad(context)) {
    solver.findings.ReportOnce(*failure.check, cause, [&] {
      Diagnostic diagnostic = Explain(context, failure);
      diagnostic.notes.emplace_back(
          "runtimes check every subgraph when they load a model, even one that does not run");
      return diagnostic;
    });
  } else if (!solver.scopes.current().dead) {
    ReportHeld(solver, {.check = failure.check,
                        .cause = cause,
                        .diagnostic = Explain(context, failure),
                        .node = context.node_id()});
  }
}

void ReportHeld(Solver& solver, HeldFailure failure) {
  if (solver.scopes.unconditional()) {
    solver.findings.ReportOnce(*failure.check, failure.cause,
                               [&] { return std::move(failure.diagnostic); });
  } else {
    solver.scopes.current().failures.push_back(std::move(failure));
  }
}

Diagnostic DiagnosticInFrame(const RuleContext& context, std::string message, std::string help) {
  const Model& model = context.model();
  Diagnostic diagnostic =
      DiagnosticAt(model, context.node_id(), std::move(message), std::move(help),
                   [&](ValueId value) { return TypeTextIn(context, value); });
  std::vector<std::string>& path = diagnostic.place.path;
  for (const Frame* frame = &context.frame(); frame->call; frame = frame->caller) {
    std::vector<std::string> outer = PlaceOf(model, frame->call).path;
    outer.push_back(NameNode(model, frame->call));
    path.insert(path.begin(), outer.begin(), outer.end());
  }
  return diagnostic;
}

}  // namespace bbc::core
