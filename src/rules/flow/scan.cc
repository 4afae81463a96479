// The ops whose body takes one item after another: Scan and SequenceMap.

#include <algorithm>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/flow/flow.h"
#include "rules/flow/iteration.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// Of a sequence whose items are known one by one, this many are tried in the body.
constexpr std::size_t kMaxProbedItems = 8;

Shape WithoutAxis(const Shape& shape, std::int64_t axis, std::string_view what) {
  if (!shape.ranked()) return {};
  Dims dims = shape.dims();
  dims.erase(dims.begin() + NormalizeAxis(axis, shape.rank(), what));
  return dims;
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

std::int64_t EntryAt(const RuleContext& context, std::string_view name, int index, int count) {
  const std::optional<std::span<const std::int64_t>> axes = context.IntList(name);
  if (!axes) return 0;
  if (std::cmp_equal(axes->size(), count)) return (*axes)[index];
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`{}` has {} entries, for {} values", name, axes->size(), count),
                    "give one entry for each scanned value");
}

void RequireDirections(const RuleContext& context, std::string_view name, int count) {
  for (int i = 0; i < count; ++i) {
    const std::int64_t direction = EntryAt(context, name, i, count);
    if (direction == 0 || direction == 1) continue;
    RuleContext::Fail(checks::kInvalidAttribute,
                      fmt::format("`{}` has the entry {}", name, direction),
                      "write 0 for forward and 1 for backward");
  }
}

// The shape of a state after the scan. ONNX Runtime lets it change in a scan of one item, which the
// specification does not, so that shape is left open.
Shape KeptShape(RuleContext& context, int index, const Shape& initial, const Shape& next,
                Cond is_single) {
  constexpr std::string_view kChanges = "its state may change in a scan of one item";
  if (!initial.ranked() || !next.ranked()) return initial;
  const auto explain = [&] {
    return Failure{&checks::kShapeMismatch,
                   fmt::format("state {} starts with the shape {}, and the body gives {}", index,
                               initial, next),
                   "keep the shape of the state, or use a Loop, whose state may change"};
  };
  // A state that changes at every size is a fault, unless the model only ever scans one item.
  const auto require = [&](Cond same) {
    context.Require(same.is_false() && !is_single.is_true() ? same : Or(same, is_single), explain);
  };
  require(Cond(initial.rank() == next.rank()));
  if (initial.rank() != next.rank()) {
    context.Dispute(kChanges);
    return {};
  }
  Shape kept = initial;
  for (int axis = 0; axis < initial.rank(); ++axis) {
    const Cond same = Eq(initial[axis], next[axis]);
    require(same);
    if (same.known() && Prove(same) != Truth::kYes && Prove(is_single) != Truth::kNo) {
      context.Dispute(kChanges);
      kept = kept.With(axis, Dim());
    }
  }
  return kept;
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
  const int stacked = context.output_count() - carried;
  RequireDirections(context, batched ? "directions" : "scan_input_directions", scanned);
  RequireDirections(context, "scan_output_directions", stacked);

  Dim batch;
  Dim length;
  IterationPlan plan{.body = body, .state_keeps_shape = true};
  for (int i = 0; i < operands; ++i) {
    Shape shape = context.InputShape(first + i);
    if (batched) {
      batch = RequireEqual(context, batch, shape[0], "the batch sizes");
      shape = WithoutAxis(shape, 0, "the batch axis");
    }
    if (i >= carried) {
      const std::int64_t axis = EntryAt(context, "scan_input_axes", i - carried, scanned);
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
  const std::vector<Operand> state = plan.state;
  Iteration iteration(context, std::move(plan));
  Region& region = iteration.Finish();
  RequireOfRegion(context, region, guard);

  for (int i = 0; i < context.output_count(); ++i) {
    const Operand result = region.results[i];
    context.Equate(Out(i), result.type);
    RequireTensorResult(*result.fact, i);
    Shape shape;
    if (i >= carried) {
      shape = WithAxis(iteration.StackedShape(i, length),
                       EntryAt(context, "scan_output_axes", i - carried, stacked), length,
                       "scan_output_axes");
    } else if (region.scope.dead) {
      shape = state[i].fact->shape;
    } else {
      shape = KeptShape(context, i, state[i].fact->shape, result.fact->shape,
                        batched ? Cond(false) : Eq(length, 1));
    }
    context.SetShape(i, batched ? WithAxis(shape, 0, batch, "axis") : shape);
  }
}

// Items that differ in shape are tried one by one, up to the first that fails.
std::vector<Region> ProbeItems(RuleContext& context, const IterationPlan& plan) {
  std::vector<Region> probes;
  const std::size_t count = ItemsListed(context.Input(0)) ? context.Input(0).parts.size() : 0;
  for (std::size_t item = 0; item < std::min(count, kMaxProbedItems); ++item) {
    std::vector<Operand> arguments = plan.before;
    for (int i = 0; i < context.input_count(); ++i) {
      const Fact& operand = context.Input(i);
      if (!ItemsListed(operand) || item >= operand.parts.size()) continue;
      arguments[i].fact = context.Intern({.shape = operand.parts[item].fact->shape});
    }
    if (arguments == plan.before || IsQuiet(context) || OverBudget(context)) continue;
    if (probes.emplace_back(ProbeBody(context, plan, arguments, Cond(true))).fails()) break;
  }
  return probes;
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
  std::vector<Region> probes = ProbeItems(context, plan);
  Iteration iteration(context, std::move(plan));
  RequireOfRegion(context, iteration.Finish(), guard);
  if (iteration.region().fails()) probes.clear();
  for (Region& probe : probes) RequireOfRegion(context, probe, Cond(true));
  for (int i = 0; i < context.output_count(); ++i) {
    const Operand result = iteration.region().results[i];
    context.Equate(Out(i), result.type);
    RequireTensorResult(*result.fact, i);
    context.SetOutput(i, {.shape = ForgetFrom(context, result.fact, mark)->shape,
                          .form = Form().Inside(Container::kSequence),
                          .length = length});
  }
}

}  // namespace

void AddScanRules(RuleRegistry& registry) {
  registry.Add("", {"Scan"}, ScanRule);
  registry.Add("", {"SequenceMap"}, SequenceMapRule);
}

}  // namespace bbc::core
