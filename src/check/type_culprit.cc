#include "check/type_culprit.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "check/data/facts.h"
#include "compilation/typed_diagnostic.h"
#include "diag/catalogue.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/explain/type_origin.h"
#include "solve/solve.h"

namespace bbc::core {
namespace {

// Each costs a solve.
constexpr int kMostRetypings = 6;

// One change to values of one kind, such as the same Cast in each layer.
struct Retyping {
  std::string_view op;  // Empty for a weight.
  ElementType from = ElementType::kUndefined;
  ElementType to = ElementType::kUndefined;

  auto operator<=>(const Retyping&) const = default;
};

using ConflictSites = std::set<std::pair<NodeId, ValueId>>;

ConflictSites SitesOf(const Solution& solution) {
  ConflictSites sites;
  for (const TypeConflict& each : solution.type_conflicts) sites.emplace(each.node, each.declared);
  return sites;
}

// The attribute by which a node chooses the type of its result.
std::string_view TypeAttributeOf(std::string_view op) {
  if (op == "Cast") return "to";
  if (op == "Constant" || op == "ConstantOfShape") return "value";
  return op == "RandomNormal" || op == "RandomUniform" ? "dtype" : "";
}

std::map<Retyping, std::set<ValueId>> RetypingsFor(const Model& model, const Solution& solution) {
  std::map<Retyping, std::set<ValueId>> retypings;
  for (const TypeConflict& conflict : solution.type_conflicts) {
    const auto& [value, node, shared] = conflict.origin;
    if (!value || model.values[value].producer != node || conflict.has == conflict.wanted ||
        conflict.has == ElementType::kUndefined || conflict.wanted == ElementType::kUndefined) {
      continue;
    }
    const std::string_view op = node ? OnnxOpName(model, node) : "";
    if (node ? !TypeAttributeOf(op).empty() : model.values[value].kind == ValueKind::kWeight) {
      retypings[{op, conflict.has, conflict.wanted}].insert(value);
    }
  }
  return retypings;
}

struct Cure {
  Retyping change;
  std::set<ValueId> values;
  ConflictSites left;
  Findings findings;

  // Less is better. A Cast is what a converter is most likely to miss.
  auto Cost() const { return std::tuple(left.size(), change.op != "Cast", values.size()); }
};

class CureSearch {
 public:
  explicit CureSearch(const Compilation& compilation)
      : compilation_(compilation), sites_(SitesOf(compilation.solution)) {}

  // Nothing if none helps, or if two help alike.
  std::optional<Cure> Best() && {
    std::optional<Cure> best;
    bool tied = false;
    const auto retypings = RetypingsFor(compilation_.model, compilation_.solution);
    for (const bool casts : {true, false}) {
      for (const auto& [change, values] : retypings) {
        if ((change.op == "Cast") != casts) continue;
        std::optional<Cure> cure = Try({.change = change, .values = values});
        if (!cure || (best && best->Cost() < cure->Cost())) continue;
        tied = best && best->Cost() == cure->Cost();
        best = std::move(cure);
      }
    }
    return tied ? std::nullopt : std::move(best);
  }

 private:
  std::optional<Cure> Try(Cure cure) {
    // The error for a lone use of a constant, or for a lone declaration, already says it all.
    const bool is_cast = cure.change.op == "Cast";
    if (sites_.size() == 1 && (!is_cast || sites_.begin()->second)) return std::nullopt;
    if (cure.change.op.empty() && cure.values.size() > 1) return std::nullopt;
    while (trials_++ < kMostRetypings) {
      cure.findings = {};
      const Solution solution = SolveRetyped(cure);
      // A conflict may have hidden the same fault in a later layer.
      const std::size_t count = cure.values.size();
      if (is_cast) cure.values.merge(RetypingsFor(compilation_.model, solution)[cure.change]);
      if (cure.values.size() > count) continue;
      cure.left = SitesOf(solution);
      const std::size_t cured = sites_.size() - std::min(sites_.size(), cure.left.size());
      if (cured < (is_cast ? 1U : 2U) || !std::ranges::includes(sites_, cure.left)) break;
      return cure;
    }
    return std::nullopt;
  }

  Solution SolveRetyped(Cure& cure) const {
    const Model& model = compilation_.model;
    Problem problem = compilation_.problem;
    const ElementType type = cure.change.to;
    const auto rule = problem.rules.Add(
        [type](RuleContext& context, const Rule& /*op_rule*/) { context.Narrow(Out(0), type); });
    if (problem.node_rules.empty())
      problem.node_rules = decltype(problem.node_rules)(model.nodes.size());
    for (const ValueId value : cure.values) {
      if (const NodeId node = model.values[value].producer) {
        problem.node_rules[node] = rule;
      } else {
        problem.inputs[value].types = type;
      }
    }
    return Solve({model, compilation_.lattice, compilation_.rules, problem}, cure.findings, {});
  }

  const Compilation& compilation_;
  ConflictSites sites_;
  int trials_ = 0;
};

bool IsTypeConflict(const Diagnostic& diagnostic) {
  return diagnostic.name == checks::kTypeMismatch.name ||
         diagnostic.name == checks::kTypeNotAllowed.name ||
         diagnostic.name == checks::kDeclaredTypeMismatch.name;
}

Diagnostic AskForChange(const Compilation& compilation, const Cure& cure, ValueId value) {
  const auto& [op, from, to] = cure.change;
  const std::string source = NameSource(compilation.model, value);
  return TypedDiagnosticAt(
      compilation, value,
      fmt::format("{} gives {}, where the model needs {}", source, NameOf(from), NameOf(to)),
      op.empty() ? fmt::format("convert {} to {}", source, NameOf(to))
                 : fmt::format("change `{}` of {} to {}", TypeAttributeOf(op), source, NameOf(to)));
}

}  // namespace

Findings BlameTypeCulprit(const Compilation& compilation, Findings found) {
  if (compilation.solution.type_conflicts.empty() || !compilation.model.main ||
      !compilation.slots.used.empty()) {
    return found;
  }
  std::optional<Cure> cure = CureSearch(compilation).Best();
  if (!cure) return found;

  constexpr std::size_t kMostConflictsShown = 3;
  std::vector<std::string> conflicts;
  std::vector<Diagnostic> kept;
  for (Diagnostic& each : std::move(found).Take()) {
    const auto same = [&](const Diagnostic& other) {
      return other.message == each.message && other.place.value == each.place.value;
    };
    if (!IsTypeConflict(each) || std::ranges::any_of(cure->findings.all(), same)) {
      kept.push_back(std::move(each));
    } else if (conflicts.size() < kMostConflictsShown) {
      const std::string& node = each.place.node;
      conflicts.push_back(node.empty() ? each.message
                                       : fmt::format("at `{}`, {}", node, each.message));
    }
  }
  Findings blamed;
  for (const ValueId value : cure->values) {
    blamed.ReportOnce(checks::kTypeMismatch, "", [&] {
      Diagnostic error = AskForChange(compilation, *cure, value);
      error.notes = conflicts;
      return error;
    });
  }
  for (Diagnostic& each : kept) {
    const Check& check = *FindCheck(each.name);
    blamed.Report(check, std::move(each));
  }
  return blamed;
}

}  // namespace bbc::core
