#include "rules/operands.h"

#include <algorithm>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// The input's elements one by one, if their number is known and small. Some may be unknown.
std::optional<std::vector<Element>> ListElements(const RuleContext& context, int input) {
  const std::optional<std::int64_t> count = context.InputShape(input).ElementCount().constant();
  if (!count || *count > kMaxKnownElements) return std::nullopt;
  const Contents& contents = context.InputContents(input);
  if (std::cmp_equal(contents.elements.size(), *count)) return contents.elements;
  const bool uniform = contents.uniform && !contents.elements.empty();
  return std::vector<Element>(*count, uniform ? contents.elements[0] : Element());
}

Dim BroadcastOrFail(RuleContext& context, Dim a, Dim b, absl::FunctionRef<std::string()> what) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (!a.known() || !b.known()) {
    const Dim other = a.known() ? a : b;
    return other.known() && Prove(Ne(other, 1)) == Truth::kYes ? other : Dim();
  }
  context.Require(CanBroadcast(a, b), [&] {
    return Failure{&checks::kBroadcastMismatch, what(),
                   "make the two sizes equal, or one of them 1"};
  });
  return Broadcast(Simplify(a), Simplify(b));
}

}  // namespace

int NormalizeAxis(std::int64_t axis, int rank, std::string_view what) {
  if (axis >= -rank && axis < rank) return static_cast<int>(axis < 0 ? axis + rank : axis);
  RuleContext::Fail(checks::kAxisOutOfRange,
                    fmt::format("`{}` names axis {} of a tensor of rank {}", what, axis, rank),
                    rank == 0
                        ? "a scalar has no axes: give the operand a dim with Unsqueeze"
                        : fmt::format("use an axis from {} to {}, or correct the operand's rank",
                                      -rank, rank - 1));
}

Shape ShapeOfRank(const RuleContext& context, int input, int rank) {
  RequireRankBetween(context, input, rank, rank);
  const Shape& shape = context.InputShape(input);
  return shape.ranked() ? shape : Shape::OfRank(rank);
}

void RequireRankBetween(const RuleContext& context, int input, int min, int max) {
  const Shape& shape = context.InputShape(input);
  if (!shape.ranked() || (shape.rank() >= min && shape.rank() <= max)) return;
  std::string wanted = fmt::format("{} {} {}", min, max == min + 1 ? "or" : "to", max);
  if (min == max) wanted = fmt::format("{}", min);
  if (min != max && max == kMaxRank) wanted = fmt::format("{} or more", min);
  RuleContext::Fail(checks::kRankMismatch,
                    fmt::format("input {} of {} must have rank {}, and its shape is {}", input,
                                context.op().name, wanted, shape),
                    fmt::format("reshape `{}` to rank {}",
                                context.model().values[context.ValueAt(In(input))].name, wanted));
}

Dim RequireEqual(RuleContext& context, Dim a, Dim b, std::string_view what) {
  if (a == b || !b.known()) return a;
  if (!a.known()) return b;
  context.Require(Eq(a, b), [&] {
    return Failure{&checks::kShapeMismatch, fmt::format("{} differ: {} and {}", what, a, b),
                   "make the two sizes equal, by changing one of them where it comes from"};
  });
  a = Simplify(a);
  b = Simplify(b);
  return StageOf(b) < StageOf(a) ? b : a;
}

void RequireAtLeast(RuleContext& context, Dim value, Dim least, std::string_view what) {
  context.Require(Ge(value, least), [&] {
    return Failure{.check = &checks::kInvalidOperand,
                   .message = fmt::format("{} must be at least {}, but is {}", what, least, value),
                   .help = fmt::format("raise {} to {} or more", what, least)};
  });
}

Dim SharedSizeOfJoined(RuleContext& context, std::span<const Shape* const> shapes, int axis,
                       std::string_view noun) {
  // ONNX Runtime passes over an empty tensor without looking at its other sizes.
  const auto is_passed_over = [&](const Shape& shape) {
    return std::ranges::count(shape.dims(), Dim(0)) > (shape[axis] == 0 ? 1 : 0);
  };
  Dim shared;
  std::size_t source = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Dim size = (*shapes[i])[axis];
    if (!size.known() || size == shared || is_passed_over(*shapes[i])) continue;
    context.Require(Eq(shared, size), [&] {
      return Failure{
          &checks::kShapeMismatch,
          fmt::format("axis {0} differs: {1} {2} has {3}, and {1} {4} has {5}", axis, noun, source,
                      shared, i, size),
          fmt::format("only the joined axis may differ: pad or crop one {}, or correct `axis`",
                      noun)};
    });
    if (!shared.known() || StageOf(size) < StageOf(shared)) {
      shared = size;
      source = i;
    }
  }
  shared = Simplify(shared);
  if (!is_passed_over(*shapes[0]) || (*shapes[0])[axis] == shared) return shared;
  // If all are empty, the first gives the sizes.
  if (std::ranges::all_of(shapes, [&](const Shape* shape) { return is_passed_over(*shape); })) {
    return (*shapes[0])[axis];
  }
  const Cond filled = Ge(shapes[source]->ElementCount(), 1);
  return Prove(filled) == Truth::kYes || context.Assume(filled) ? shared : Dim();
}

Dim BroadcastDims(RuleContext& context, Dim a, Dim b) {
  return BroadcastOrFail(context, a, b,
                         [&] { return fmt::format("sizes {} and {} do not broadcast", a, b); });
}

Shape BroadcastShapes(RuleContext& context, const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked()) return {};
  const int rank = std::max(a.rank(), b.rank());
  Dims dims;
  for (int axis = -rank; axis < 0; ++axis) {
    const Dim first = -axis <= a.rank() ? a[axis] : 1;
    const Dim second = -axis <= b.rank() ? b[axis] : 1;
    dims.push_back(BroadcastOrFail(context, first, second, [&] {
      return fmt::format("shapes {} and {} do not broadcast: {} against {}", a, b, first, second);
    }));
  }
  return dims;
}

void RequireBroadcastsTo(RuleContext& context, const Shape& from, const Shape& to) {
  if (!from.ranked() || !to.ranked()) return;
  const auto explain = [&] {
    return Failure{&checks::kBroadcastMismatch,
                   fmt::format("shape {} does not broadcast to {}", from, to),
                   "counting from the last axis, each size must be 1 or that of the target"};
  };
  context.Require(Cond(from.rank() <= to.rank()), explain);
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] == to[axis]) continue;
    context.Require(Or(Eq(from[axis], to[axis]), Eq(from[axis], 1)), explain);
  }
}

std::optional<Dims> InputDims(const RuleContext& context, int input) {
  const std::optional<std::vector<Element>> elements = ListElements(context, input);
  if (!elements) return std::nullopt;
  Dims dims;
  for (const Element& element : *elements) {
    const Dim* dim = std::get_if<Dim>(&element);
    dims.push_back(dim != nullptr ? *dim : Dim());
  }
  return dims;
}

Dim InputScalar(const RuleContext& context, int input) {
  if (context.InputShape(input).ElementCount() != 1) return {};
  const std::optional<Dims> dims = InputDims(context, input);
  return dims ? dims->front() : Dim();
}

std::optional<Ints> InputInts(const RuleContext& context, int input) {
  std::optional<Dims> dims = InputDims(context, input);
  return dims ? Shape(*std::move(dims)).Static() : std::nullopt;
}

std::optional<std::vector<double>> InputFloats(const RuleContext& context, int input) {
  const std::optional<std::vector<Element>> elements = ListElements(context, input);
  if (!elements) return std::nullopt;
  std::vector<double> values;
  for (const Element& element : *elements) {
    const Dim* dim = std::get_if<Dim>(&element);
    if (const std::optional<std::int64_t> whole = dim != nullptr ? dim->constant() : std::nullopt) {
      values.push_back(static_cast<double>(*whole));
    } else if (const double* real = std::get_if<double>(&element)) {
      values.push_back(*real);
    } else {
      return std::nullopt;
    }
  }
  return values;
}

std::int64_t PositiveInt(const RuleContext& context, std::string_view name,
                         std::optional<std::int64_t> fallback) {
  const std::int64_t value = fallback ? context.Int(name, *fallback) : context.RequiredInt(name);
  if (value >= 1) return value;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("attribute `{}` is {}, and must be at least 1", name, value),
                    fmt::format("set `{}` to a positive number", name));
}

std::string_view Choice(const RuleContext& context, std::string_view name,
                        std::initializer_list<std::string_view> choices) {
  const std::string_view value = context.String(name, *choices.begin());
  if (std::ranges::find(choices, value) != choices.end()) return value;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("{} has no `{}` called `{}`", context.op().name, name, value),
                    SuggestName(value, choices));
}

std::optional<ElementType> ElementTypeAttribute(const RuleContext& context, std::string_view name) {
  const std::optional<std::int64_t> code = context.Int(name);
  if (!code) return std::nullopt;
  if (const std::optional<ElementType> type = ElementTypeFromCode(*code)) return type;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("attribute `{}` is {}, which is no element type", name, *code),
                    "use a value of TensorProto.DataType, such as 1 for f32 or 7 for i64");
}

void KeepShape(RuleContext& context) { context.SetShape(0, context.InputShape(0)); }

}  // namespace bbc::core
