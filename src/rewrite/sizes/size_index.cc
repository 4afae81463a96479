#include "rewrite/sizes/size_index.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <variant>

#include "base/limits.h"

namespace bbc::core::rewrite {
namespace {

// For each formula, so that a search takes the same time in a model of any size.
constexpr std::size_t kMaxPlaces = 24;

bool IsFormula(const Element& element) {
  if (const auto* size = std::get_if<Dim>(&element)) return size->known();
  const auto* condition = std::get_if<Cond>(&element);
  return condition != nullptr && condition->known();
}

Dim WithoutOffset(Dim size) { return {size.node(), 0}; }

}  // namespace

std::optional<std::vector<Element>> FormulasOf(const Site& site, ValueId value) {
  const Fact& fact = site.FactOf(value);
  const std::vector<Element>& known = fact.contents.elements;
  const ElementType type = site.TypeOf(value);
  if (known.empty() || !fact.form.plain() || (type != ElementType::kBool && !IsInteger(type)) ||
      !fact.shape.Static() || !std::ranges::all_of(known, IsFormula)) {
    return std::nullopt;
  }
  const std::int64_t count = fact.shape.ElementCount().constant().value_or(0);
  if (count == 0 || count > kMaxKnownElements) return std::nullopt;
  if (fact.contents.uniform) return std::vector(count, known[0]);
  return std::ssize(known) == count ? std::optional(known) : std::nullopt;
}

void SizeIndex::AddResults(const Site& site) {
  Lateness operands;
  for (const ValueId input : site.node().inputs) {
    operands = std::max(operands, LatenessOf(input));
  }
  ++passed_;
  for (const ValueId output : site.node().outputs) {
    // A runtime may have a false belief about a pinned value.
    if (!output || !draft_.IsAlive(output) || draft_.values[output].is_constant() ||
        draft_.values[output].pinned)
      continue;
    std::optional<std::vector<Element>> formulas = FormulasOf(site, output);
    if (!formulas) {
      lateness_[output] = {.source = passed_};
      // The shapes that other ops give may differ from one machine to the next.
      if (site.op().standard()) AddAxes(output);
      continue;
    }
    lateness_[output] = {.depth = operands.depth + 1, .source = operands.source};
    const Shape& shape = site.ShapeOf(output);
    if (site.TypeOf(output) == ElementType::kI64 && shape.rank() <= 1) {
      for (int i = 0; i < std::ssize(*formulas); ++i) {
        if (const Dim* size = std::get_if<Dim>(&(*formulas)[i])) {
          AddPlace(elements_, *size, {output, i});
        }
      }
    }
    ValueId& first = tensors_[{site.TypeOf(output), shape, *std::move(formulas)}];
    if (!first || !draft_.IsAlive(first) || !draft_.Sees(site.node().graph, first)) first = output;
  }
}

void SizeIndex::AddAxes(ValueId value) {
  const Fact& fact = *draft_.values[value].fact;
  if (!fact.form.plain()) return;
  for (int axis = 0; axis < fact.shape.rank(); ++axis) {
    AddPlace(axes_, fact.shape[axis], {value, axis});
  }
}

void SizeIndex::AddPlace(Places& places, Dim size, Place place) {
  if (!size.known() || size.constant()) return;
  const DraftValue& added = draft_.values[place.value];
  std::vector<Place>& list = places[size];
  std::erase_if(list, [&](const Place& each) {
    const DraftValue& value = draft_.values[each.value];
    return (value.producer && value.uses == 0) || !draft_.Sees(added.graph, each.value);
  });
  const auto is_alike = [&](const Place& each) {
    return each.index == place.index && draft_.values[each.value].fact == added.fact;
  };
  if (std::ranges::any_of(list, is_alike)) return;
  // The earliest are the cheapest, and the latest are the likeliest to fit.
  if (list.size() == kMaxPlaces) list.erase(list.begin() + (kMaxPlaces / 2));
  list.push_back(place);
  std::vector<Dim>& near = neighbours_[WithoutOffset(size)];
  if (near.size() < kMaxPlaces && std::ranges::count(near, size) == 0) near.push_back(size);
}

ValueId SizeIndex::FindTensor(GraphId graph, ElementType type, const Shape& shape,
                              const std::vector<Element>& elements) const {
  const auto found = tensors_.find(std::tuple(type, shape, elements));
  if (found == tensors_.end()) return {};
  return draft_.IsAlive(found->second) && draft_.Sees(graph, found->second) ? found->second
                                                                            : ValueId();
}

std::vector<SizeIndex::Place> SizeIndex::Usable(const Places& places, GraphId graph,
                                                Dim size) const {
  const auto found = places.find(size);
  if (found == places.end()) return {};
  std::vector<Place> usable = found->second;
  std::erase_if(usable, [&](const Place& each) {
    const DraftValue& value = draft_.values[each.value];
    return (value.producer && value.uses == 0) || !draft_.Sees(graph, each.value);
  });
  return usable;
}

std::vector<SizeIndex::Place> SizeIndex::ElementsThatAre(GraphId graph, Dim size) const {
  return Usable(elements_, graph, size);
}

std::vector<SizeIndex::Place> SizeIndex::AxesThatAre(GraphId graph, Dim size) const {
  return Usable(axes_, graph, size);
}

std::vector<Dim> SizeIndex::Neighbours(Dim size) const {
  const auto found = neighbours_.find(WithoutOffset(size));
  return found == neighbours_.end() ? std::vector<Dim>() : found->second;
}

Lateness SizeIndex::LatenessOf(ValueId value) const {
  const auto found = lateness_.find(value);
  return found == lateness_.end() ? Lateness() : found->second;
}

}  // namespace bbc::core::rewrite
