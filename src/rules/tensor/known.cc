#include "rules/tensor/known.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <variant>

#include "base/checked.h"

namespace bbc::core::tensor_rules {
namespace {

// Floats that decide a size are scalars or the scales of a Resize.
constexpr std::int64_t kMaxFloatsRead = 8;

bool IsWorthReading(const Tensor& tensor) {
  const bool indices = tensor.element == ElementType::kI64 || tensor.element == ElementType::kI32 ||
                       tensor.element == ElementType::kBool;
  const std::optional<std::int64_t> count = CheckedProduct(tensor.dims);
  return count && *count <= (indices ? kMaxKnownElements : kMaxFloatsRead);
}

std::optional<std::int64_t> CountUpTo(const Ints& sizes, std::int64_t limit) {
  const std::optional<std::int64_t> count = CheckedProduct(sizes);
  return count && *count <= limit ? count : std::nullopt;
}

}  // namespace

bool IsKnown(const Element& element) {
  if (const auto* dim = std::get_if<Dim>(&element)) return dim->known();
  if (const auto* condition = std::get_if<Cond>(&element)) return condition->known();
  return true;
}

Dim AsDim(const Element& element) {
  const auto* dim = std::get_if<Dim>(&element);
  return dim != nullptr ? *dim : Dim();
}

Cond AsCond(const Element& element) {
  const auto* condition = std::get_if<Cond>(&element);
  return condition != nullptr ? *condition : Cond();
}

bool MayBeKnown(const RuleContext& context, int input) {
  const Fact& fact = context.Input(input);
  if (fact.stored) return IsWorthReading(context.model().tensors[fact.stored]);
  return !fact.contents.elements.empty() || fact.contents.least.known() ||
         fact.contents.greatest.known();
}

const Contents& KnownContents(const RuleContext& context, int input) {
  return MayBeKnown(context, input) ? context.InputContents(input) : context.Input(input).contents;
}

Element ElementAt(const Contents& contents, std::int64_t position) {
  if (contents.uniform) position = 0;
  const bool listed = position >= 0 && position < std::ssize(contents.elements);
  return listed ? contents.elements[position] : Element();
}

Element CommonElement(const Contents& contents) {
  const std::vector<Element>& all = contents.elements;
  const bool alike = std::ranges::adjacent_find(all, std::not_equal_to()) == all.end();
  return alike && !all.empty() ? all.front() : Element();
}

Extremes ExtremesOf(const Contents& contents) {
  if (contents.elements.empty()) return {.least = contents.least, .greatest = contents.greatest};
  Dim least = AsDim(contents.elements.front());
  Dim greatest = least;
  for (const Element& element : contents.elements) {
    least = Min(least, AsDim(element));
    greatest = Max(greatest, AsDim(element));
  }
  return {.least = least, .greatest = greatest};
}

Contents Listed(std::vector<Element> elements) {
  Contents contents;
  if (std::ranges::any_of(elements, IsKnown)) contents.elements = std::move(elements);
  return contents;
}

Contents Uniform(const Element& element) {
  if (!IsKnown(element)) return {};
  Contents contents = Listed({element});
  contents.uniform = true;
  return contents;
}

Contents Spanning(const Extremes& extremes) {
  Contents contents;
  contents.least = extremes.least;
  contents.greatest = extremes.greatest;
  return contents;
}

std::optional<std::int64_t> EvaluatedCount(const Shape& shape) {
  const std::optional<Ints> sizes = shape.Static();
  return sizes ? CountUpTo(*sizes, kMaxEvaluated) : std::nullopt;
}

std::optional<View> View::Of(const Shape& shape) {
  std::optional<Ints> sizes = shape.Static();
  if (!sizes || CountUpTo(*sizes, kMaxKnownElements).value_or(0) <= 0) return std::nullopt;
  Ints strides(sizes->size(), 1);
  for (int axis = shape.rank() - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * (*sizes)[axis];
  }
  return View{.sizes = *std::move(sizes), .strides = std::move(strides)};
}

std::optional<View> View::Stretching(const Shape& from, const Shape& to) {
  const std::optional<View> source = Of(from);
  std::optional<View> view = Of(to);
  if (!source || !view || from.rank() > to.rank()) return std::nullopt;
  const int added = to.rank() - from.rank();
  for (int axis = 0; axis < to.rank(); ++axis) {
    const bool stretched = axis < added || source->sizes[axis - added] == 1;
    view->strides[axis] = stretched ? 0 : source->strides[axis - added];
  }
  return view;
}

std::int64_t View::PositionOf(std::int64_t index) const {
  std::int64_t position = offset;
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    position += (index % sizes[axis]) * strides[axis];
    index /= sizes[axis];
  }
  return position;
}

Contents Picked(const Contents& source, const std::optional<View>& view) {
  if (source.elements.empty()) return {};
  const auto count = view ? CountUpTo(view->sizes, kMaxEvaluated) : std::nullopt;
  if (source.uniform || !view || !count) return Uniform(CommonElement(source));
  std::vector<Element> elements;
  elements.reserve(*count);
  for (std::int64_t index = 0; index < *count; ++index) {
    elements.push_back(ElementAt(source, view->PositionOf(index)));
  }
  return Listed(std::move(elements));
}

Contents Rearranged(const Contents& source, const std::optional<View>& view) {
  Contents picked = Picked(source, view);
  return picked.elements.empty() ? Spanning(ExtremesOf(source)) : std::move(picked);
}

void SetTensor(RuleContext& context, int output, Shape shape, Contents contents) {
  Fact fact;
  fact.shape = std::move(shape);
  fact.contents = std::move(contents);
  context.SetOutput(output, std::move(fact));
}

void SetReshaped(RuleContext& context, Shape shape) {
  const Fact& input = context.Input(0);
  Fact fact;
  if (shape.ranked()) {
    fact.contents = input.contents;
    fact.stored = input.stored;
  }
  fact.shape = std::move(shape);
  context.SetOutput(0, std::move(fact));
}

}  // namespace bbc::core::tensor_rules
