#include <algorithm>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/flow/flow.h"
#include "rules/flow/iteration.h"
#include "rules/operands.h"
#include "solve/schema_check.h"

namespace bbc::core {
namespace {

Shape WithAxis(const Shape& shape, std::int64_t axis, Dim size, std::string_view what) {
  if (!shape.ranked()) return {};
  Dims dims = shape.dims();
  dims.insert(dims.begin() + NormalizeAxis(axis, shape.rank() + 1, what), size);
  return dims;
}

Shape WithoutAxis(const Shape& shape, std::int64_t axis, std::string_view what) {
  if (!shape.ranked()) return {};
  Dims dims = shape.dims();
  dims.erase(dims.begin() + NormalizeAxis(axis, shape.rank(), what));
  return dims;
}

// The counter or the condition of a Loop. Runtimes pass a scalar or a list of one, as declared.
Operand LoopControl(RuleContext& context, ValueId formal, ElementType type, Element value) {
  const DeclaredType* declared = context.model().values[formal].declared;
  const bool as_list = declared != nullptr && declared->shape && !declared->shape->empty();
  Fact fact{.shape = as_list ? Shape{1} : Shape::Scalar(), .contents = {.elements = {value}}};
  return {NewType(context, type), context.Intern(std::move(fact))};
}

// What the body requires of the counter must hold in the first iteration and in the last.
void RequireAtCounter(RuleContext& context, const Region& body, Cond guard, Dim counter,
                      Dim value) {
  const SymbolId symbol = SymbolsOf(counter).front();
  for (const auto& [condition, node] : body.scope.requirements) {
    if (!std::ranges::binary_search(SymbolsOf(condition), symbol)) continue;
    const Cond there = Substitute(
        condition, [&](SymbolId id) { return id == symbol ? std::optional(value) : std::nullopt; });
    RequireFor(context, node, Or(Not(guard), there));
  }
}

Dim TripCount(RuleContext& context, Dim limit, Cond starts, Cond goes_on) {
  const Dim most = Max(limit, 0);
  if (starts.is_false()) return 0;
  if (goes_on.is_false() && starts.is_true() && (most.known() || !context.Has(In(0)))) {
    return context.Has(In(0)) ? Min(most, 1) : 1;
  }
  if (goes_on.is_true()) {
    if (const Dim exact = Select(starts, most, 0); exact.known()) return exact;
  }
  Dim least = context.Has(In(0)) ? Min(most, 1) : 1;
  if (!starts.is_true()) least = 0;
  return context.DataDependent("trips", least, most);
}

void LoopRule(RuleContext& context) {
  const GraphId body = RegionOf(context, "body");
  if (!body) return;
  const int carried = std::max(context.input_count() - 2, 0);
  const std::vector<ValueId>& formals = context.model().graphs[body].inputs;
  const auto results = static_cast<int>(context.model().graphs[body].outputs.size());
  RequireCount(context, "output", context.output_count(), carried, std::max(results - 1, carried));
  RequireRegionArity(context, body, carried + 2, context.output_count() + 1);

  const Dim limit = InputScalar(context, 0);
  const Cond starts = context.Has(In(1)) ? TruthOf(context, context.Input(1)) : Cond(true);
  const Cond guard = context.Has(In(0)) ? And(starts, Ge(limit, 1)) : starts;
  IterationPlan plan{
      .body = body, .guard = guard, .mark = SymbolMark(context), .first_state_result = 1};
  const Dim counter = VaryingSize(context, "iteration", Max(limit - 1, 0));
  plan.before = {LoopControl(context, formals[0], ElementType::kI64, counter),
                 LoopControl(context, formals[1], ElementType::kBool, Cond(true))};
  for (int i = 0; i < carried; ++i) plan.state.push_back(context.OperandAt(In(i + 2)));
  Iteration iteration(context, std::move(plan));
  Region& region = iteration.region();
  if (!EquateTypes(context, region.results[0].type, NewType(context, ElementType::kBool))) {
    RuleContext::Fail(checks::kTypeMismatch, "the body's first output is not bool",
                      "make the first output the condition on which the loop goes on");
  }

  const Cond goes_on = TruthOf(context, *region.results[0].fact);
  RequireOfRegion(context, region, guard);
  if (!region.scope.dead && !region.fails() && counter.node() != nullptr) {
    RequireAtCounter(context, region, guard, counter, 0);
    if (goes_on.is_true()) RequireAtCounter(context, region, guard, counter, limit - 1);
  }
  const Dim trips = guard.is_false() ? 0 : TripCount(context, limit, starts, goes_on);
  for (int i = 0; i < context.output_count(); ++i) {
    context.Equate(Out(i), region.results[i + 1].type);
    if (i < carried) {
      context.SetOutput(i, iteration.FinalState(i, trips));
    } else {
      context.SetShape(i, WithAxis(iteration.StackedShape(i + 1, trips), 0, trips, "axis"));
    }
  }
}

// Runtimes refuse a Scan whose body declares other shapes than it is handed.
void RequireDeclaredShape(const RuleContext& context, ValueId formal, const Shape& handed) {
  const Value& value = context.model().values[formal];
  if (value.declared == nullptr || !handed.ranked()) return;
  const std::optional<std::span<const DeclaredDim>> declared = value.declared->shape;
  if (!declared) return;
  bool fits = std::cmp_equal(declared->size(), handed.rank());
  Dims sizes;
  for (const DeclaredDim& dim : *declared) {
    const Dim actual = handed[static_cast<std::int64_t>(sizes.size())];
    sizes.push_back(dim.size.value_or(-1) >= 0 ? Dim(dim.size.value_or(0)) : Dim());
    fits &= !sizes.back().known() || !actual.constant() || actual == sizes.back();
  }
  if (fits) return;
  RuleContext::Fail(checks::kShapeMismatch,
                    fmt::format("the body declares `{}` as {}, but it is handed {}", value.name,
                                Shape(sizes), handed),
                    fmt::format("declare `{}` as {}, or leave its shape out", value.name, handed));
}

std::int64_t AxisAt(const RuleContext& context, std::string_view name, int index, int count) {
  const std::optional<std::span<const std::int64_t>> axes = context.IntList(name);
  if (!axes) return 0;
  if (std::cmp_equal(axes->size(), count)) return (*axes)[index];
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`{}` has {} entries, for {} values", name, axes->size(), count),
                    "give one axis for each scanned value");
}

void ScanRule(RuleContext& context) {
  const GraphId body = RegionOf(context, "body");
  if (!body) return;
  // Opset 8 has the sequence lengths first, and a batch axis on every value.
  const bool batched = context.opset() == 8;
  const int first = batched ? 1 : 0;
  const int operands = context.input_count() - first;
  const std::int64_t wanted = CountAttribute(context, "num_scan_inputs");
  if (wanted > operands || operands - wanted > context.output_count()) {
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`num_scan_inputs` is {}, for {} operands and {} outputs", wanted,
                                  operands, context.output_count()),
                      "count the operands that are scanned; each of the others needs an output");
  }
  const auto scanned = static_cast<int>(wanted);
  const int carried = operands - scanned;
  RequireRegionArity(context, body, operands, context.output_count());

  Dim batch;
  Dim length;
  IterationPlan plan{.body = body};
  for (int i = 0; i < operands; ++i) {
    Shape shape = context.InputShape(first + i);
    if (batched) {
      batch = RequireEqual(context, batch, shape[0], "the batch sizes");
      shape = WithoutAxis(shape, 0, "the batch axis");
    }
    if (i >= carried) {
      const std::int64_t axis = AxisAt(context, "scan_input_axes", i - carried, scanned);
      length = RequireEqual(context, length, shape[axis], "the lengths of the scanned inputs");
      shape = WithoutAxis(shape, axis, "scan_input_axes");
    }
    RequireDeclaredShape(context, context.model().graphs[body].inputs[i], shape);
    (i < carried ? plan.state : plan.after)
        .push_back({context.OperandAt(In(first + i)).type, context.Intern({.shape = shape})});
  }
  const Cond guard = batched ? Cond() : Ge(length, 1);
  plan.guard = guard;
  plan.mark = SymbolMark(context);
  Iteration iteration(context, std::move(plan));
  RequireOfRegion(context, iteration.region(), guard);

  const int stacked = context.output_count() - carried;
  for (int i = 0; i < context.output_count(); ++i) {
    context.Equate(Out(i), iteration.region().results[i].type);
    const Shape shape = i < carried
                            ? iteration.FinalState(i, length).shape
                            : WithAxis(iteration.StackedShape(i, length),
                                       AxisAt(context, "scan_output_axes", i - carried, stacked),
                                       length, "scan_output_axes");
    context.SetShape(i, batched ? WithAxis(shape, 0, batch, "axis") : shape);
  }
}

void SequenceMapRule(RuleContext& context) {
  const GraphId body = RegionOf(context, "body");
  if (!body) return;
  RequireRegionArity(context, body, context.input_count(), context.output_count());
  Dim length;
  IterationPlan plan{.body = body};
  for (int i = 0; i < context.input_count(); ++i) {
    Operand operand = context.OperandAt(In(i));
    if (operand.fact->form.outermost() == Container::kSequence) {
      length = RequireEqual(context, length, operand.fact->length, "the lengths of the sequences");
      operand.fact = context.Intern({.shape = operand.fact->shape});
    }
    plan.before.push_back(operand);
  }
  const Cond guard = Ge(length, 1);
  const std::size_t mark = SymbolMark(context);
  plan.guard = guard;
  plan.mark = mark;
  Iteration iteration(context, std::move(plan));
  RequireOfRegion(context, iteration.region(), guard);
  for (int i = 0; i < context.output_count(); ++i) {
    const Operand result = iteration.region().results[i];
    context.Equate(Out(i), result.type);
    context.SetOutput(i, {.shape = ForgetFrom(context, result.fact, mark)->shape,
                          .form = Form().Inside(Container::kSequence),
                          .length = length});
  }
}

}  // namespace

void AddLoopRules(RuleRegistry& registry) {
  registry.Add("", {"Loop"}, LoopRule);
  registry.Add("", {"Scan"}, ScanRule);
  registry.Add("", {"SequenceMap"}, SequenceMapRule);
}

}  // namespace bbc::core
