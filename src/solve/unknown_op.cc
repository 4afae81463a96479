#include "solve/unknown_op.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "diag/checks/load.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/declarations.h"
#include "solve/engine/regions.h"
#include "solve/engine/solver.h"
#include "solve/explain/report.h"
#include "solve/schema_check.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxOpsWithSuggestions = 64;
constexpr std::string_view kContribDomain = "com.microsoft";

std::string HelpForUnknownOp(const Solver& solver, const Op& op) {
  constexpr std::string_view kDescribe =
      "describe it under `ops` in spec.json: `bbc init` prints an entry to start from";
  if (op.schema != nullptr || solver.solution.unknown_ops.size() > kMaxOpsWithSuggestions) {
    return std::string(kDescribe);
  }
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

void GiveTypesOnly(RuleContext& context, std::string_view reason) {
  context.GiveUp(reason);
  SolveOpaqueRegions(context);
  const Schema* schema = context.op().schema.get();
  for (int i = 0; i < context.output_count(); ++i) {
    if (schema == nullptr) context.SetOutput(i, {.form = Form::Unknown()});
    AdoptDeclaration(context, i);
  }
}

// Some types, such as a Cast's, follow from attributes, which only the op's rule reads.
void TakeTypesFrom(const Rule& rule, RuleContext& context) {
  const auto is_graph = [](const Attribute& each) { return each.kind == AttributeKind::kGraph; };
  if (!rule || std::ranges::any_of(context.node().attributes, is_graph)) return;
  std::vector<TypeSet> types;
  context.Trial([&](RuleContext& trial) {
    rule(trial);
    for (int i = 0; i < trial.output_count(); ++i) types.push_back(trial.Types(Out(i)));
  });
  for (int i = 0; i < std::ssize(types); ++i) context.Narrow(Out(i), types[i]);
}

void SolveNovelty(RuleContext& context, const std::string& novelty) {
  Solver& solver = context.solver();
  if (!solver.scopes.current().quiet) {
    solver.solution.unknown_ops.insert(context.node().op);
    solver.findings.ReportOnce(checks::kVersionTooNew, novelty, [&] {
      return DiagnosticInFrame(
          context, fmt::format("{} is newer than bbc's rule, so it gets types only", novelty),
          "update bbc, or describe the op under `ops` in spec.json");
    });
  }
  GiveTypesOnly(context, "this form of the op is newer than bbc's rule");
}

// What the node uses and `known` lacks, such as "the attribute `window`"; empty if nothing.
std::string FindNovelty(const RuleContext& context, const Schema& known) {
  const Schema& current = *context.op().schema;
  for (const AttributeSchema& attribute : current.attributes) {
    if (context.FindAttribute(attribute.name) != nullptr &&
        std::ranges::count(known.attributes, attribute.name, &AttributeSchema::name) == 0) {
      return fmt::format("the attribute `{}`", attribute.name);
    }
  }
  for (int i = 0; i < std::max(context.input_count(), context.output_count()); ++i) {
    for (const Port port : {In(i), Out(i)}) {
      if (!context.Has(port) || SchemaOfPort(known, port) != nullptr) continue;
      return fmt::format("the {} `{}`", port.output ? "output" : "input",
                         SchemaOfPort(current, port)->name);
    }
  }
  return "";
}

}  // namespace

void SolveUnknownOp(RuleContext& context) {
  Solver& solver = context.solver();
  if (!solver.scopes.current().quiet) {
    const std::string name = QualifiedName(context.op());
    solver.solution.unknown_ops.insert(context.node().op);
    solver.findings.ReportOnce(checks::kUnknownOp, name, [&] {
      return DiagnosticInFrame(context,
                               fmt::format("there is no rule for `{}`, so its {} are not checked",
                                           name, context.op().schema ? "shapes" : "results"),
                               HelpForUnknownOp(solver, context.op()));
    });
  }
  GiveTypesOnly(context, "bbc has no rule for this op");
}

Rule NewerThanRule(std::optional<Schema> known, Rule rule) {
  return [known = std::move(known), rule = std::move(rule)](RuleContext& context) {
    if (known && FindNovelty(context, *known).empty()) TakeTypesFrom(rule, context);
    SolveNovelty(context, fmt::format("version {} of `{}`", context.op().schema->since_version,
                                      QualifiedName(context.op())));
  };
}

Rule PastCatalogue(Rule rule) {
  return [rule = std::move(rule)](RuleContext& context) {
    const auto fit = [&schema = *context.op().schema](RuleContext& node) {
      CheckStructure(node, schema);
      ConstrainTypes(node, schema);
    };
    if (!context.Trial(fit)) {
      fit(context);
      TakeTypesFrom(rule, context);
    }
    context.solver().solution.unknown_ops.insert(context.node().op);
    GiveTypesOnly(context, "the opset is newer than bbc knows");
  };
}

Rule WithinSchema(std::optional<Schema> known, Rule rule) {
  // A rule for an op that the release lacks was written for a later one.
  if (!known) return rule;
  return [known = *std::move(known), rule = std::move(rule)](RuleContext& context) {
    const std::string novelty = FindNovelty(context, known);
    if (novelty.empty()) return rule(context);
    SolveNovelty(context, fmt::format("{} of `{}`", novelty, QualifiedName(context.op())));
  };
}

}  // namespace bbc::core
