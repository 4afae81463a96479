#include "rules/contrib/conventions.h"

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

std::string PortName(Port port) {
  return fmt::format("{} {}", port.output ? "output" : "input", port.index);
}

Cond HasShape(const Shape& shape, const Shape& wanted) {
  if (!shape.ranked() || !wanted.ranked()) return {};
  Cond fits(shape.rank() == wanted.rank());
  for (int axis = 0; axis < wanted.rank() && !fits.is_false(); ++axis) {
    if (wanted[axis].known()) fits = And(fits, Eq(shape[axis], wanted[axis]));
  }
  return fits;
}

}  // namespace

void RequireGiven(const RuleContext& context, Port port, std::string_view role,
                  std::string_view cause) {
  if (context.Has(port)) return;
  RuleContext::Fail(checks::kWrongArity,
                    fmt::format("{} needs {}, {}", cause, PortName(port), role),
                    fmt::format("give {}", role));
}

void RequireOmitted(const RuleContext& context, Port port, std::string_view role,
                    std::string_view cause) {
  if (!context.Has(port)) return;
  RuleContext::Fail(checks::kWrongArity,
                    fmt::format("{}, {}, cannot go with {}", PortName(port), role, cause),
                    fmt::format("leave out {}", role));
}

void RequireGivenExactlyIf(const RuleContext& context, bool wanted, Port port,
                           std::string_view role, std::string_view cause) {
  (wanted ? RequireGiven : RequireOmitted)(context, port, role, cause);
}

void RequireGivenTogether(const RuleContext& context, Port a, Port b, std::string_view pair) {
  if (context.Has(a) == context.Has(b)) return;
  RuleContext::Fail(checks::kWrongArity, fmt::format("only one of {} is given", pair),
                    "give both, or neither");
}

std::int64_t IntBetween(const RuleContext& context, std::string_view name, std::int64_t fallback,
                        std::int64_t least, std::int64_t most) {
  const std::int64_t value = context.Int(name, fallback);
  if (value >= least && value <= most) return value;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`{}` is {}, but must be from {} to {}", name, value, least, most),
                    fmt::format("correct `{}` where the node is made", name));
}

void RequireAttribute(bool valid, std::string_view name, std::string_view demand) {
  if (valid) return;
  RuleContext::Fail(checks::kInvalidAttribute, fmt::format("`{}` must {}", name, demand),
                    fmt::format("correct `{}` where the node is made", name));
}

std::int64_t SpeculatedSteps(const RuleContext& context, std::string_view name) {
  return IntBetween(context, name, 0, 0, 8);
}

std::int64_t CapturedSteps(RuleContext& context, int counts, Dim batch) {
  const std::int64_t steps = SpeculatedSteps(context, "state_update_capacity");
  RequireGivenExactlyIf(context, steps > 0, In(counts), "the counts of steps to capture",
                        fmt::format("`state_update_capacity={}`", steps));
  ExpectShape(context, counts, {batch}, "the counts of steps to capture");
  return steps;
}

std::int64_t QuantizationBlock(const RuleContext& context, std::optional<std::int64_t> fallback) {
  const std::int64_t block = CountAttribute(context, "block_size", fallback);
  RequireAttribute(block >= 16 && std::has_single_bit(static_cast<std::uint64_t>(block)),
                   "block_size", "be a power of two, and at least 16");
  return block;
}

void ExpectAnyShapeOf(RuleContext& context, int input, std::span<const Shape> choices,
                      std::string_view role) {
  const Shape& actual = context.InputShape(input);
  Cond fits(false);
  for (const Shape& choice : choices) fits = Or(fits, HasShape(actual, choice));
  context.Require(fits, [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("{} must have shape {}, but has {}", role,
                                          fmt::join(choices, " or "), actual),
                   .help = fmt::format("reshape {}, or check the node's attributes", role)};
  });
}

void ExpectAnyShapeOf(RuleContext& context, int input, std::initializer_list<Shape> choices,
                      std::string_view role) {
  ExpectAnyShapeOf(context, input, std::span(choices), role);
}

void ExpectSingleValues(RuleContext& context, std::initializer_list<int> inputs,
                        std::string_view role) {
  for (const int input : inputs) ExpectAnyShapeOf(context, input, {Shape::Scalar(), {1}}, role);
}

void CheckScoreBias(RuleContext& context, int input, const Shape& scores) {
  const Shape bias =
      ExpectShape(context, input, {Dim(), Dim(), scores[2], scores[3]}, "the attention bias");
  RequireBroadcastsTo(context, {bias[0], bias[1]}, {scores[0], scores[1]});
}

void ExpectScalarQuantization(RuleContext& context, int scale) {
  // The schema calls the zero point optional, but only a last input can be left out.
  if (scale + 1 < context.input_count()) {
    RequireGiven(context, In(scale + 1), "a zero point", "ONNX Runtime");
  }
  for (const int input : {scale, scale + 1}) {
    ExpectSingleValues(context, {input}, "a scale or zero point");
    // The kernel takes a vector of one. Loading refuses it, where it sees that shape.
    if (context.InputShape(input).rank() == 1 &&
        (!context.InputContents(input).elements.empty() || !context.ProducerOf(input))) {
      ExpectShape(context, input, Shape::Scalar(), "a scale or zero point");
    }
  }
}

Dim PackedSequences(RuleContext& context, int offsets, Dim tokens) {
  const Dim sequences = ShapeOfRank(context, offsets, 1)[0] - 1;
  RequireAtLeast(context, sequences, 1, "the number of sequences");
  if (const std::optional<Dims> known = InputDims(context, offsets); known && !known->empty()) {
    RequireEqual(context, known->front(), 0, "the first offset and the start of the tokens");
    RequireEqual(context, known->back(), tokens, "the last offset and the number of tokens");
  }
  return sequences;
}

Shape WithTail(const Shape& shape, int count, const Dims& tail) {
  if (!shape.ranked() || shape.rank() < count) return {};
  Dims dims(shape.dims().begin(), shape.dims().end() - count);
  dims.insert(dims.end(), tail.begin(), tail.end());
  return dims;
}

}  // namespace bbc::core
