#include "rules/tensor/sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "dims/env.h"
#include "rules/operands.h"

namespace bbc::core::tensor_rules {
namespace {

// Arithmetic on sizes is shorter than this; a longer chain runs through the network itself.
constexpr std::size_t kLongestSizeChain = 128;

bool IsRandom(std::string_view op) {
  return op.starts_with("Random") || op == "Bernoulli" || op == "Multinomial";
}

// Whether the elements of an input or of a random tensor reach `value`, and not only their shapes.
bool ComesFromData(const Model& model, ValueId value) {
  std::vector<ValueId> sources = {value};
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const Value& source = model.values[sources[next]];
    if (source.kind == ValueKind::kInput) return true;
    if (!source.producer) continue;
    const std::string_view op = model.OpOf(source.producer).name;
    if (IsRandom(op)) return true;
    if (op == "Shape" || op == "Size") continue;
    for (const ValueId input : model.nodes[source.producer].inputs) {
      if (sources.size() > kLongestSizeChain) return true;
      if (input && std::ranges::find(sources, input) == sources.end()) sources.push_back(input);
    }
  }
  return false;
}

// A bound from above on `value` in terms of input sizes alone; else unknown.
Dim InputBound(const RuleContext& context, Dim value) {
  constexpr int kLongestBoundChain = 4;
  const DimEnv& env = context.env();
  Dim bound = value;
  for (int i = 0; i < kLongestBoundChain && StageOf(bound) == DimStage::kData; ++i) {
    bound = Substitute(bound, [&](SymbolId id) {
      const Symbol& symbol = env.symbol(id);
      return symbol.stage == DimStage::kData ? std::optional(symbol.max) : std::nullopt;
    });
  }
  return StageOf(bound) <= DimStage::kInput && Proven(Le(value, bound)) ? bound : Dim();
}

// Whether each dim may still be as large as in everyday use, with the others small.
bool LeavesRoom(Cond bound) {
  constexpr std::int64_t kEverydaySize = 1 << 16;
  return std::ranges::all_of(SymbolsOf(bound), [&](SymbolId large) {
    const auto size = [&](SymbolId id) { return std::optional(id == large ? kEverydaySize : 1); };
    return Evaluate(bound, size).value_or(false);
  });
}

}  // namespace

bool IsMultipleOf(Dim a, Dim b) { return a.known() && b.known() && FloorDiv(a, b) * b == a; }

bool ZeroImpliesZero(Dim a, Dim b) {
  if (IsMultipleOf(b, a)) return true;
  if (IsMultipleOf(a, b) && Proven(Ne(FloorDiv(a, b), 0))) return true;
  return Proven(Or(Ne(a, 0), Eq(b, 0)));
}

Cond IsEmpty(const Shape& shape) {
  if (!shape.ranked()) return {};
  Cond empty(false);
  for (const Dim size : shape.dims()) empty = Or(empty, Eq(size, 0));
  return empty;
}

bool StaysWithin(RuleContext& context, Dim value, std::int64_t limit) {
  // Assuming half the limit leaves room for the arithmetic that follows, so one assumption does.
  const auto at_most_limit = [&](Dim side) {
    if (Proven(Le(side, limit))) return true;
    const Dim bound = InputBound(context, side);
    if (!bound.known()) return false;
    const Cond assumed = Le(bound, limit - (limit / 2));
    return Proven(Le(bound, limit)) || (LeavesRoom(assumed) && context.Assume(assumed));
  };
  return value.known() && at_most_limit(value) && at_most_limit(-value);
}

Failure FailureOf(const Check& check, std::string message, std::string help) {
  return {.check = &check, .message = std::move(message), .help = std::move(help)};
}

ListOperand ReadList(const RuleContext& context, std::string_view attribute, int input,
                     int input_since) {
  if (context.opset() >= input_since) {
    if (!context.Has(In(input))) return {};
    return {.given = true, .items = InputDims(context, input)};
  }
  const auto list = context.IntList(attribute);
  if (!list) return {};
  return {.given = true, .items = Dims(list->begin(), list->end())};
}

Ints DistinctAxes(const Ints& axes, int rank) {
  Ints distinct;
  for (const std::int64_t written : axes) {
    const int axis = NormalizeAxis(written, rank);
    if (std::ranges::find(distinct, axis) != distinct.end()) {
      RuleContext::Fail(checks::kInvalidOperand, fmt::format("axis {} is listed twice", axis),
                        "list each axis once");
    }
    distinct.push_back(axis);
  }
  return distinct;
}

Ints LeadingAxes(std::size_t count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Ints AxesOrAll(const RuleContext& context, int rank) {
  const auto axes = context.IntList("axes");
  return axes ? DistinctAxes(Ints(axes->begin(), axes->end()), rank) : LeadingAxes(rank);
}

void RequireLength(std::string_view what, std::size_t length, std::size_t expected,
                   std::string_view help) {
  if (length == expected) return;
  RuleContext::Fail(checks::kInvalidOperand,
                    fmt::format("`{}` has {}, but needs {}", what,
                                Counted(static_cast<std::int64_t>(length), "element"), expected),
                    std::string(help));
}

void RequireOneElement(RuleContext& context, int input, std::string_view what) {
  const Shape& shape = context.InputShape(input);
  for (const Dim size : shape.dims()) {
    context.Require(Eq(size, 1), [&] {
      return FailureOf(checks::kInvalidOperand,
                       fmt::format("`{}` must be one value, but has shape {}", what, shape),
                       "pass a scalar");
    });
  }
}

Shape RequireSameShape(RuleContext& context, const Shape& a, const Shape& b,
                       std::string_view what) {
  if (!a.ranked()) return b;
  if (!b.ranked()) return a;
  if (a.rank() != b.rank()) {
    RuleContext::Fail(checks::kRankMismatch,
                      fmt::format("{} must have one shape, but have {} and {}", what, a, b));
  }
  Dims dims;
  for (int axis = 0; axis < a.rank(); ++axis) {
    context.Require(Eq(a[axis], b[axis]), [&] {
      return FailureOf(checks::kShapeMismatch,
                       fmt::format("{} must have one shape, but have {} and {}", what, a, b),
                       "they are not broadcast here: add an Expand, or correct the shapes");
    });
    dims.push_back(Simplify(StageOf(b[axis]) < StageOf(a[axis]) ? b[axis] : a[axis]));
  }
  return dims;
}

Dim UnreadSize(RuleContext& context, int input, std::string_view name, Dim max) {
  const ValueId value = context.ValueAt(In(input));
  if (value && ComesFromData(context.model(), value)) return context.DataDependent(name, 0, max);
  context.GiveUp("a size is computed in a way that has no exact formula");
  return {};
}

Shape ShapeOperand(RuleContext& context, int input, std::string_view name) {
  std::optional<Dims> sizes = InputDims(context, input);
  if (!sizes || sizes->size() > kMaxRank) {
    context.GiveUp("the length of the operand that lists the sizes is not known");
    return {};
  }
  for (Dim& size : *sizes) {
    RequireAtLeast(context, size, 0, "a size");
    if (!size.known()) size = UnreadSize(context, input, name);
  }
  return *std::move(sizes);
}

}  // namespace bbc::core::tensor_rules
