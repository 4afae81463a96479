#include "rules/operands/elements.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/walk_back.h"
#include "rules/operands/dims.h"
#include "rules/operands/shapes.h"

namespace bbc::core {
namespace {

bool IsRandom(std::string_view op) {
  return op.starts_with("Random") || op == "Bernoulli" || op == "Multinomial";
}

bool IsDataSize(const Element& element) {
  const Dim* size = std::get_if<Dim>(&element);
  return size != nullptr && StageOf(*size) == DimStage::kData;
}

// Whether the elements of an input or of a random tensor reach `value`, or a size that they decide.
bool ComesFromData(const RuleContext& context, ValueId value) {
  const Model& model = context.model();
  const auto visit = [&](ValueId id) {
    const Value& source = model.values[id];
    if (source.kind == ValueKind::kInput ||
        (source.producer && IsRandom(model.OpOf(source.producer).name))) {
      return WalkStep::kFound;
    }
    if (std::ranges::any_of(context.FactOf(id).contents.elements, IsDataSize)) {
      return WalkStep::kFound;
    }
    return MeasuredBy(model, id) ? WalkStep::kPrune : WalkStep::kOn;
  };
  return WalkBack(model, {&value, 1}, visit) != WalkEnd::kNotFound;
}

// The input's elements one by one, if their number is known and small. Some may be unknown.
std::optional<std::vector<Element>> ListElements(const RuleContext& context, int input) {
  const std::optional<std::int64_t> count = context.InputShape(input).ElementCount().constant();
  if (!count || *count > kMaxKnownElements) return std::nullopt;
  const Contents& contents = context.InputContents(input);
  if (std::cmp_equal(contents.elements.size(), *count)) return contents.elements;
  const bool uniform = contents.uniform && !contents.elements.empty();
  return std::vector<Element>(*count, uniform ? contents.elements[0] : Element());
}

Dim CheckedSize(RuleContext& context, int input, Dim size, Dim least, std::string_view role) {
  RequireAtLeast(context, size, least, role);
  return size.known() ? size : UnreadSize(context, input, "size");
}

}  // namespace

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

Dim ExpectScalar(RuleContext& context, int input, std::string_view role) {
  const Shape& shape = context.InputShape(input);
  for (const Dim size : shape.dims()) {
    context.Require(Eq(size, 1), [&] {
      return Failure{&checks::kInvalidOperand,
                     fmt::format("{} must be one value, but has shape {}", role, shape),
                     "pass a scalar"};
    });
  }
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
  context.UseAsIndices(input, least, size - 1);
  const Contents& indices = context.InputContents(input);
  check(indices.least);
  check(indices.greatest);
  for (const Element& element : indices.elements) {
    if (const Dim* index = std::get_if<Dim>(&element)) check(*index);
  }
}

Dim UnreadSize(RuleContext& context, int input, std::string_view name, Dim max) {
  const ValueId value = context.ValueAt(In(input));
  if (value && ComesFromData(context, value)) return context.DataDependent(name, 0, max);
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

}  // namespace bbc::core
