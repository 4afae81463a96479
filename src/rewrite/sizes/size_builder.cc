#include "rewrite/sizes/size_builder.h"

#include <algorithm>
#include <utility>

namespace bbc::core::rewrite {
namespace {

constexpr int kMaxSteps = 64;
constexpr int kShapeSlicesSince = 15;
constexpr int kAxesAsInputSince = 13;
constexpr int kIntegerExtremaSince = 12;
constexpr ElementType kSizeType = ElementType::kI64;

bool IsNumber(Dim size) { return size.constant().has_value(); }

Fact SizeFact(const Dims& elements, bool scalar) {
  return {.shape = scalar ? Shape::Scalar() : Shape{std::ssize(elements)},
          .contents = {.elements = {elements.begin(), elements.end()}}};
}

// Where in `held` each of `elements` is; empty if one is not.
Ints PositionsIn(const Dims& held, const Dims& elements) {
  Ints positions;
  for (const Dim element : elements) {
    const auto* const found = std::ranges::find(held, element);
    if (found == held.end()) return {};
    positions.push_back(found - held.begin());
  }
  return positions;
}

Dim ProductOf(std::span<const Atom* const> factors) {
  Dim product = 1;
  for (const Atom* factor : factors) product = product * factor->dim();
  return product;
}

}  // namespace

SizeBuilder::SizeBuilder(const Site& site, Patch& patch, From from)
    : site_(site),
      index_(site.scene().sizes),
      graph_(site.node().graph),
      patch_(patch),
      from_(from),
      steps_left_(kMaxSteps) {}

ValueId SizeBuilder::Build(const Dims& elements, bool scalar) {
  if (const std::optional<Ints> numbers = Shape(elements).Static()) {
    return patch_.AddConstant(
        Dense::OfInts(kSizeType, scalar ? Ints() : Ints{std::ssize(elements)}, *numbers));
  }
  if (--steps_left_ < 0 || !std::ranges::all_of(elements, &Dim::known)) return {};
  const Wanted wanted{.elements = elements, .scalar = scalar};
  if (const ValueId there = Existing(wanted)) return there;
  const std::size_t mark = patch_.values().size();
  for (const auto way : {&SizeBuilder::InOneNode, &SizeBuilder::PickedFromShape,
                         elements.size() > 1 ? &SizeBuilder::Joined : &SizeBuilder::Computed}) {
    if (const ValueId built = (this->*way)(wanted)) return built;
    patch_.Truncate(mark);
  }
  return {};
}

Lateness SizeBuilder::LatenessOf(ValueId value) const {
  if (!patch_.IsNew(value)) return index_.LatenessOf(value);
  if (patch_[value].data) return {};
  Lateness latest;
  for (const ValueId input : patch_[value].node.inputs)
    latest = std::max(latest, LatenessOf(input));
  return {.depth = latest.depth + 1, .source = latest.source};
}

ValueId SizeBuilder::Existing(const Wanted& wanted) const {
  const Fact fact = SizeFact(wanted.elements, wanted.scalar);
  for (std::size_t i = 0; i < patch_.values().size(); ++i) {
    if (patch_.values()[i].fact == fact) return patch_.IdOf(i);
  }
  return index_.FindTensor(graph_, kSizeType, fact.shape, fact.contents.elements);
}

ValueId SizeBuilder::InOneNode(const Wanted& wanted) {
  if (const ValueId shape = ShapeSlice(wanted)) return shape;
  const bool reads_sizes =
      from_ == From::kSizes ||
      (wanted.elements.size() == 1 && index_.AxesThatAre(graph_, wanted.elements[0]).empty());
  return reads_sizes ? PickedFromSizes(wanted) : ValueId();
}

ValueId SizeBuilder::ShapeSlice(const Wanted& wanted) {
  if (wanted.scalar) return {};
  const Dims& elements = wanted.elements;
  const std::int64_t first = std::ranges::find_if_not(elements, IsNumber) - elements.begin();
  const Op* shape_op = site_.draft().FindOp("Shape", graph_);
  for (const auto& [tensor, axis] : index_.AxesThatAre(graph_, elements[first])) {
    const Dims& dims = site_.ShapeOf(tensor).dims();
    const std::int64_t start = axis - first;
    const std::int64_t end = start + std::ssize(elements);
    if (start < 0 || end > std::ssize(dims) ||
        !std::equal(elements.begin(), elements.end(), dims.begin() + start) ||
        !site_.CanAdd("Shape", site_.TypeOf(tensor))) {
      continue;
    }
    NewNode node{.op = "Shape", .inputs = {tensor}};
    if (start > 0) node.attributes.push_back(IntAttribute::Single("start", start));
    if (end < std::ssize(dims)) node.attributes.push_back(IntAttribute::Single("end", end));
    if (node.attributes.empty() || shape_op->opset >= kShapeSlicesSince) {
      return Add(std::move(node), wanted);
    }
  }
  return {};
}

ValueId SizeBuilder::PickedFromSizes(const Wanted& wanted) {
  const Dim first = *std::ranges::find_if_not(wanted.elements, IsNumber);
  for (const auto& [holder, position] : index_.ElementsThatAre(graph_, first)) {
    if (site_.ShapeOf(holder).rank() == 1) {
      const Dims held = site_.Elements(holder).value_or(Dims());
      if (const ValueId picked = Gather(holder, held, wanted)) return picked;
    } else if (wanted.elements.size() == 1 && site_.CanAdd("Unsqueeze", kSizeType)) {
      NewNode node{.op = "Unsqueeze", .inputs = {holder}};
      if (site_.draft().FindOp(node.op, graph_)->opset >= kAxesAsInputSince) {
        node.inputs.push_back(patch_.AddList({0}));
      } else {
        node.attributes.push_back({.name = "axes", .values = {0}});
      }
      return Add(std::move(node), wanted);
    }
  }
  return {};
}

ValueId SizeBuilder::PickedFromShape(const Wanted& wanted) {
  const Dim first = *std::ranges::find_if_not(wanted.elements, IsNumber);
  for (const auto& [tensor, axis] : index_.AxesThatAre(graph_, first)) {
    const Wanted whole{.elements = site_.ShapeOf(tensor).dims()};
    if (PositionsIn(whole.elements, wanted.elements).empty() ||
        !site_.CanAdd("Shape", site_.TypeOf(tensor))) {
      continue;
    }
    ValueId shape = Existing(whole);
    if (!shape) shape = Add({.op = "Shape", .inputs = {tensor}}, whole);
    return Gather(shape, whole.elements, wanted);
  }
  return {};
}

ValueId SizeBuilder::Gather(ValueId list, const Dims& held, const Wanted& wanted) {
  const Ints positions = PositionsIn(held, wanted.elements);
  if (positions.empty() || !site_.CanAdd("Gather", kSizeType)) return {};
  const ValueId indices = Build(Shape::Of(positions).dims(), wanted.scalar);
  return Add({.op = "Gather", .inputs = {list, indices}}, wanted);
}

// From the front: the longest run that is there, else numbers, else the longest that one node
// gives.
ValueId SizeBuilder::Joined(const Wanted& wanted) {
  if (!site_.CanAdd("Concat", kSizeType)) return {};
  NewNode node{.op = "Concat", .attributes = {IntAttribute::Single("axis", 0)}};
  const Dims& all = wanted.elements;
  for (const Dim* start = all.begin(); start != all.end();) {
    const Dim* end = nullptr;
    const auto longest = [&](auto give) {
      for (end = all.end() - (start == all.begin() ? 1 : 0); end != start; --end) {
        const Wanted run{.elements = {start, end}};
        if (std::ranges::all_of(run.elements, IsNumber)) break;
        if (const ValueId part = (this->*give)(run)) return part;
      }
      return ValueId();
    };
    ValueId part = longest(&SizeBuilder::Existing);
    if (!part && !IsNumber(*start)) part = longest(&SizeBuilder::InOneNode);
    if (!part) {
      end = IsNumber(*start) ? std::find_if_not(start, all.end(), IsNumber) : start + 1;
      part = Build({start, end}, false);
    }
    if (!part) return {};
    node.inputs.push_back(part);
    start = end;
  }
  return Add(std::move(node), wanted);
}

ValueId SizeBuilder::Computed(const Wanted& wanted) {
  const Dim size = wanted.elements[0];
  for (const Dim near : index_.Neighbours(size)) {
    if (near == size || (index_.ElementsThatAre(graph_, near).empty() &&
                         index_.AxesThatAre(graph_, near).empty())) {
      continue;
    }
    return Combine("Add", near, size - near, wanted);
  }
  if (size.offset() != 0) {
    const Dim rest = size - size.offset();
    return IsNegated(rest) ? Combine("Sub", size.offset(), -rest, wanted)
                           : Combine("Add", rest, size.offset(), wanted);
  }
  const Atom* atom = size.node()->atom();
  return atom != nullptr ? OfAtom(*atom, wanted) : OfPolynomial(wanted);
}

ValueId SizeBuilder::OfPolynomial(const Wanted& wanted) {
  const Dim size = wanted.elements[0];
  const DimNode& sum = *size.node();
  if (sum.terms.size() == 1) {
    const Term& term = sum.terms[0];
    if (term.coefficient != 1) {
      return Combine("Mul", ProductOf(term.factors), term.coefficient, wanted);
    }
    return Combine("Mul", term.factors[0]->dim(), ProductOf(std::span(term.factors).subspan(1)),
                   wanted);
  }
  if (sum.scale > 1 || sum.scale < -1) return Combine("Mul", {sum.primitive, 0}, sum.scale, wanted);
  const auto* const negative =
      std::ranges::find_if(sum.terms, [](const Term& term) { return term.coefficient < 0; });
  const Term& last = negative != sum.terms.end() ? *negative : sum.terms.back();
  const Dim part = ProductOf(last.factors) * last.coefficient;
  return last.coefficient < 0 ? Combine("Sub", size - part, -part, wanted)
                              : Combine("Add", size - part, part, wanted);
}

ValueId SizeBuilder::OfAtom(const Atom& atom, const Wanted& wanted) {
  const DimOperands& operands = atom.operands;
  // Div truncates, and so floors only what is not negative.
  if (atom.kind == AtomKind::kQuotient && Proven(Ge(operands[0], 0)) &&
      Proven(Ge(operands[1], 1))) {
    return Combine("Div", operands[0], operands[1], wanted);
  }
  const std::string_view op = atom.kind == AtomKind::kMin ? "Min" : "Max";
  if (!atom.is_extremum() || !site_.CanAdd(op, kSizeType) ||
      site_.draft().FindOp(op, graph_)->opset < kIntegerExtremaSince) {
    return {};
  }
  NewNode node{.op = op};
  for (const Dim operand : operands) {
    // ONNX Runtime compares larger integers wrongly on some processors.
    if (!std::in_range<std::int32_t>(operand.offset())) return {};
    node.inputs.push_back(Build({operand}, wanted.scalar));
    if (!node.inputs.back()) return {};
  }
  return Add(std::move(node), wanted);
}

ValueId SizeBuilder::Combine(std::string_view op, Dim a, Dim b, const Wanted& wanted) {
  if (!site_.CanAdd(op, kSizeType)) return {};
  const ValueId left = Build({a}, wanted.scalar);
  const ValueId right = left ? Build({b}, wanted.scalar) : ValueId();
  return right ? Add({.op = op, .inputs = {left, right}}, wanted) : ValueId();
}

ValueId SizeBuilder::Add(NewNode node, const Wanted& wanted) {
  return patch_.AddNode(std::move(node), kSizeType, SizeFact(wanted.elements, wanted.scalar));
}

}  // namespace bbc::core::rewrite
