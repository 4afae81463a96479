#include "rules/network/expect.h"

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/operands.h"
#include "rules/tensor/sizes.h"

namespace bbc::core {
namespace {

Failure MisfitOperand(const Check& check, std::string message, std::string_view role) {
  return {.check = &check,
          .message = std::move(message),
          .help = fmt::format("check that {} and the node's other operands and attributes come "
                              "from the same configuration of the layer",
                              role)};
}

Dim CheckedSize(RuleContext& context, int input, Dim size, Dim least, std::string_view role) {
  RequireAtLeast(context, size, least, role);
  return size.known() ? size : tensor_rules::UnreadSize(context, input, "size");
}

}  // namespace

void CheckAttributeRange(std::string_view name, std::int64_t value, std::int64_t least) {
  if (value >= least && value <= kMaxLayerAttribute) return;
  RuleContext::Fail(
      checks::kInvalidAttribute,
      fmt::format("`{}` holds {}, but must be at {} {}", name, value,
                  value < least ? "least" : "most", value < least ? least : kMaxLayerAttribute),
      fmt::format("correct `{}` where the node is made", name));
}

std::int64_t CountAttribute(const RuleContext& context, std::string_view name,
                            std::optional<std::int64_t> fallback) {
  const std::int64_t count = fallback ? context.Int(name, *fallback) : context.RequiredInt(name);
  CheckAttributeRange(name, count, 1);
  return count;
}

std::optional<std::int64_t> OptionalCount(const RuleContext& context, std::string_view name) {
  const std::int64_t count = context.Int(name, 0);
  CheckAttributeRange(name, count, 0);
  return count == 0 ? std::nullopt : std::optional(count);
}

std::span<const std::int64_t> IntsOrNone(const RuleContext& context, std::string_view name) {
  return context.IntList(name).value_or(std::span<const std::int64_t>());
}

std::int64_t ListLength(const RuleContext& context, std::string_view name) {
  const Attribute* list = context.FindAttribute(name);
  if (list == nullptr) return 0;
  return std::max({std::ssize(list->ints), std::ssize(list->floats), std::ssize(list->strings)});
}

Shape ExpectShape(RuleContext& context, int input, const Shape& wanted, std::string_view role) {
  const Shape& actual = context.InputShape(input);
  if (!actual.ranked()) return wanted;
  if (!wanted.ranked()) return actual;
  const auto misfit = [&](const Check& check) {
    return MisfitOperand(
        check, fmt::format("{} must have shape {}, but has {}", role, wanted, actual), role);
  };
  context.Require(Cond(actual.rank() == wanted.rank()),
                  [&] { return misfit(checks::kRankMismatch); });
  Dims known(wanted.rank());
  for (int axis = 0; axis < wanted.rank(); ++axis) {
    context.Require(Eq(actual[axis], wanted[axis]), [&] { return misfit(checks::kShapeMismatch); });
    const bool actual_is_better = StageOf(actual[axis]) < StageOf(wanted[axis]);
    known[axis] = Simplify(actual_is_better || !wanted[axis].known() ? actual[axis] : wanted[axis]);
  }
  return known;
}

void ExpectElementCount(RuleContext& context, int input, Dim count, std::string_view role) {
  const Dim actual = context.InputShape(input).ElementCount();
  context.Require(Eq(actual, count), [&] {
    return MisfitOperand(checks::kShapeMismatch,
                         fmt::format("the size of {} must be {}, but is {}", role, count, actual),
                         role);
  });
}

void ExpectOneOrEach(RuleContext& context, int input, Dim count, std::string_view role) {
  const Shape& shape = context.InputShape(input);
  if (shape.rank() != 1) return;
  context.Require(Or(Eq(shape[0], 1), Eq(shape[0], count)), [&] {
    return MisfitOperand(
        checks::kShapeMismatch,
        fmt::format("the size of {} must be 1 or {}, but is {}", role, count, shape[0]), role);
  });
}

Dim ExpectScalar(RuleContext& context, int input, std::string_view role) {
  ExpectElementCount(context, input, 1, role);
  return InputScalar(context, input);
}

Dim ExpectSize(RuleContext& context, int input, Dim least, std::string_view role) {
  if (!context.Has(In(input))) return {};
  return CheckedSize(context, input, ExpectScalar(context, input, role), least, role);
}

Dims ExpectSizes(RuleContext& context, int input, int count, Dim least, std::string_view role) {
  ExpectShape(context, input, {count}, role);
  Dims sizes = InputDims(context, input).value_or(Dims());
  sizes.resize(count);
  for (Dim& size : sizes) size = CheckedSize(context, input, size, least, role);
  return sizes;
}

void ExpectIndices(RuleContext& context, int input, Dim least, Dim size, std::string_view role) {
  const Cond empty = Eq(context.InputShape(input).ElementCount(), 0);
  const auto check = [&](Dim index) {
    context.Require(Or(empty, And(Ge(index, least), Lt(index, size))), [&] {
      return Failure{.check = &checks::kIndexOutOfRange,
                     .message = fmt::format("{} include {}, outside the range {} to {}", role,
                                            index, least, size - 1),
                     .help = "enlarge what they select from, or correct the indices"};
    });
  };
  const Contents& indices = context.InputContents(input);
  check(indices.least);
  check(indices.greatest);
  for (const Element& element : indices.elements) {
    if (const Dim* index = std::get_if<Dim>(&element)) check(*index);
  }
}

Dim SplitEvenly(RuleContext& context, Dim size, Dim parts, std::string_view what,
                std::string_view unit) {
  context.Require(Eq(Mod(size, parts), 0), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("cannot split {} ({}) evenly into {} {}", what, size, parts, unit),
        .help = fmt::format("make {} a multiple of {}, or correct the number of {}", what, parts,
                            unit)};
  });
  return FloorDiv(size, parts);
}

void RequireUnlessEmpty(RuleContext& context, Dim batch, Cond condition,
                        absl::FunctionRef<Failure()> explain) {
  if (!condition.known() || Prove(condition) == Truth::kYes) return;
  const bool filled = context.Assume(Ge(batch, 1));
  context.Require(filled ? condition : Or(Eq(batch, 0), condition), explain);
}

}  // namespace bbc::core
