// What later nodes need of the number of elements that NonZero and its like select.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "check/data/data.h"
#include "check/data/element_ranges.h"
#include "check/data/facts.h"
#include "compilation/bind_inputs.h"
#include "compilation/data_dims.h"
#include "compilation/learning_scope.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/data.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "ir/walk_back.h"

namespace bbc::core {
namespace {

constexpr int kLongestMaskChain = 12;

bool ElementsReach(const Model& model, ValueId value) {
  const auto visit = [&](ValueId id) {
    if (model.values[id].kind == ValueKind::kInput) return WalkStep::kFound;
    return MeasuredBy(model, id) ? WalkStep::kPrune : WalkStep::kOn;
  };
  return WalkBack(model, {&value, 1}, visit) != WalkEnd::kNotFound;
}

// Whether the elements that the spec promises may all fall on either side of `threshold`.
bool PromisesLeaveOpen(const Compilation& compilation, ValueId data, const IntegerSpan& threshold,
                       bool tests_equality) {
  const Model& model = compilation.model;
  if (const InputSpec* promise = FindElementPromise(compilation, data)) {
    const auto [min, max] = *promise->elements;
    const int margin = tests_equality ? 0 : 1;
    return min < max &&
           And(Ge(threshold.min - margin, min), Le(threshold.max + margin, max)).is_true();
  }
  const auto visit = [&](ValueId id) {
    if (FindElementPromise(compilation, id) != nullptr) return WalkStep::kFound;
    const bool passes = IsInteger(CertainElementType(compilation, id)) || id == data;
    return passes && !MeasuredBy(model, id) ? WalkStep::kOn : WalkStep::kPrune;
  };
  return WalkBack(model, {&data, 1}, visit) != WalkEnd::kFound;
}

// Whether the caller's data decides freely how much of a mask is set: it is an input, or data held
// against a threshold. `x == max(x)` and a one-hot code are not, since some of them is always set.
bool IsFreeMask(const Compilation& compilation, ValueId mask, int depth = kLongestMaskChain) {
  const Model& model = compilation.model;
  if (!mask || depth == 0) return false;
  const NodeId id = model.values[mask].producer;
  if (!id) return model.IsMainInput(mask) && PromisesLeaveOpen(compilation, mask, {0, 0}, true);
  const Op& op = model.OpOf(id);
  const std::string_view name = OnnxOpName(model, id);
  const auto is_free = [&](int input) {
    return IsFreeMask(compilation, OperandOf(model, id, input), depth - 1);
  };
  if (op.Is(OpProperty::kRearranges) || op.Is(OpProperty::kConverts) || name == "Not" ||
      name == "Gather" || name == "Slice") {
    return is_free(0);
  }
  if (name == "And") return is_free(0) || is_free(1);
  if (name == "Or") return is_free(0) && is_free(1);
  if (name != "Equal" && !name.starts_with("Greater") && !name.starts_with("Less")) return false;
  const auto is_threshold = [&](int input) {
    const ValueId value = OperandOf(model, id, input);
    if (!value || !model.IsMainInput(value)) return value && !ElementsReach(model, value);
    return CertainFact(compilation, value).shape.ElementCount() == 1;
  };
  const auto is_data = [&](int input) {
    const ValueId data = OperandOf(model, id, input);
    return ElementsReach(model, data) &&
           PromisesLeaveOpen(compilation, data,
                             SpanOfElements(compilation, OperandOf(model, id, 1 - input)),
                             name == "Equal");
  };
  return (is_data(0) && is_threshold(1)) || (is_data(1) && is_threshold(0));
}

// Whether the count is up to the data, and not only unknown to bbc.
bool SelectsFreely(const Compilation& compilation, NodeId id) {
  const Model& model = compilation.model;
  if (!model.OpOf(id).Is(OpProperty::kSelects)) return false;
  const std::string_view name = model.OpOf(id).name;
  if (name == "NonZero") return IsFreeMask(compilation, OperandOf(model, id, 0));
  if (name == "Compress") return IsFreeMask(compilation, OperandOf(model, id, 1));
  return ElementsReach(model, OperandOf(model, id, 0));
}

// Unique keeps something, and so does a suppression that has no threshold for the scores.
std::int64_t FewestSelected(const Model& model, NodeId id) {
  const std::string_view name = model.OpOf(id).name;
  const bool keeps = name == "Unique" || (name == "NonMaxSuppression" && !OperandOf(model, id, 4));
  return keeps ? 1 : 0;
}

// What `condition` asks of the count where no input is empty, if it is about that count alone.
Cond ConditionOnCount(DimEnv& env, Cond condition, SymbolId count) {
  const LearningScope scope(env);
  for (const SymbolId symbol : SymbolsOf(condition)) {
    if (symbol != count) env.Learn(Ge(env.SymbolDim(symbol), 1));
  }
  const Cond rest = Simplify(condition);
  return SymbolsOf(rest) == std::vector{count} ? rest : Cond();
}

// Of the counts from `least` on, those that meet the condition.
Interval CountsAllowed(DimEnv& env, Cond condition, Dim count, std::int64_t least) {
  const LearningScope scope(env);
  env.Learn(Ge(count, least));
  for (const Cond part : PlainestForm(Simplify(condition))) {
    if (part.is_false()) return {};
    env.Learn(part);
  }
  return Bounds(Simplify(count));
}

// What a condition on a count comes to: a least count, or a count that tracing baked in.
struct CountNeed {
  std::int64_t least = 0;
  std::string baked;  // Completes "selects ...".
};

std::optional<CountNeed> NeedOf(DimEnv& env, Cond condition, Dim count) {
  constexpr std::int64_t kCountsTried = 256;
  const auto holds_at = [&](std::int64_t size) {
    return Evaluate(condition, [&](SymbolId) { return size; }).value_or(true);
  };
  // A broadcast against a baked-in count also lets 1 pass.
  for (const std::int64_t from : {0, 2}) {
    const Interval allowed = CountsAllowed(env, condition, count, from);
    if (!allowed.max || allowed.min != allowed.max || *allowed.max == 0 || holds_at(0)) continue;
    return CountNeed{*allowed.max, fmt::format("exactly {}{}", *allowed.max,
                                               from > 0 && holds_at(1) ? ", or 1" : "")};
  }
  std::int64_t step = 1;
  while (step < kCountsTried && !holds_at(step)) ++step;
  if (step > 1 && holds_at(step) && !holds_at(step + 1) && holds_at(2 * step)) {
    return CountNeed{step, fmt::format("a multiple of {}", step)};
  }
  const std::int64_t least = CountsAllowed(env, condition, count, 0).min.value_or(0);
  return least > 0 ? std::optional(CountNeed{least, ""}) : std::nullopt;
}

struct Selection {
  SymbolId count;
  NodeId node;
};

// The one size in a condition that data decides, if a free selection brings it.
std::optional<Selection> SelectionIn(const Compilation& compilation, Cond condition) {
  const Solution& solution = compilation.certain();
  std::vector<SymbolId> symbols = SymbolsOf(condition);
  std::erase_if(symbols,
                [&](SymbolId id) { return solution.env->symbol(id).stage == DimStage::kInput; });
  if (symbols.size() != 1) return std::nullopt;
  const auto origin = solution.data_origins.find(symbols.front());
  if (origin == solution.data_origins.end() || !SelectsFreely(compilation, origin->second)) {
    return std::nullopt;
  }
  return Selection{origin->first, origin->second};
}

// Tells whether it reported anything.
bool LintSelection(const Compilation& compilation, const SizeCondition& need,
                   const Selection& selection, Findings& findings) {
  const Model& model = compilation.model;
  DimEnv& env = *compilation.certain().env;
  const Cond condition = ConditionOnCount(env, need.condition, selection.count);
  if (!condition.known()) return false;
  const Dim count = env.SymbolDim(selection.count);
  const std::optional<CountNeed> wanted = NeedOf(env, condition, count);
  if (!wanted) return false;
  std::vector<Cond> given = BoundRanges(compilation.spec, compilation.certain());
  std::ranges::copy(PromisesAboutData(compilation.spec, compilation.certain()),
                    std::back_inserter(given));
  given.push_back(Ge(count, FewestSelected(model, selection.node)));
  if (SizeSearch(env, std::move(given)).Holds(condition)) return false;

  const std::int64_t least = wanted->least;
  const bool pinned = !wanted->baked.empty();
  const std::string name = env.symbol(selection.count).name;
  const std::string user = NameNode(model, need.node);
  const std::string selector = NameNode(model, selection.node);
  const Check& check = pinned ? checks::kCountBakedIn : checks::kEmptySelectionFails;
  findings.ReportOnce(check, fmt::format("{} {}", model.OpOf(need.node).name, least), [&] {
    if (pinned) {
      return TypedDiagnosticAt(
          compilation, need.node,
          fmt::format("{} works only if {} selects {}, which the data decides", user, selector,
                      wanted->baked),
          "if the export baked in an example's count, take it from the shape and export again");
    }
    return TypedDiagnosticAt(
        compilation, need.node,
        fmt::format("{} fails whenever {} selects {}", user, selector,
                    least == 1 ? "nothing" : fmt::format("fewer than {}", least)),
        fmt::format("make the node work on so few, or guard it with an If; if that cannot happen, "
                    "pass --dim {}={}..N",
                    name, least));
  });
  return true;
}

}  // namespace

void LintSelections(const Compilation& compilation, Findings& findings) {
  std::set<NodeId> reported;
  for (const SizeCondition& need : compilation.certain().data_requirements) {
    const std::optional<Selection> selection = SelectionIn(compilation, need.condition);
    if (!selection || reported.contains(selection->node)) continue;
    if (LintSelection(compilation, need, *selection, findings)) reported.insert(selection->node);
  }
}

}  // namespace bbc::core
