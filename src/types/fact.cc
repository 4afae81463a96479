#include "types/fact.h"

#include <cmath>

#include "absl/container/node_hash_set.h"

namespace bbc::core {

struct FactTable::Set {
  absl::node_hash_set<Fact> facts;
};

FactTable::FactTable()
    : set_(std::make_unique<Set>()), unknown_(Intern({.form = Form::Unknown()})) {}
FactTable::~FactTable() = default;

const Fact* FactTable::Intern(Fact fact) {
  // NaN differs from itself, which no key of a set may.
  for (Element& element : fact.contents.elements) {
    const double* real = std::get_if<double>(&element);
    if (real != nullptr && std::isnan(*real)) element = Element();
  }
  return &*set_->facts.insert(std::move(fact)).first;
}

const Fact* FactTable::Join(const Fact* a, const Fact* b) {
  if (a == b) return a;
  if (a->form != b->form) return unknown_;
  Fact common{.shape = core::Join(a->shape, b->shape), .form = a->form};
  if (a->form.outermost() == Container::kSequence) {
    // An empty sequence has no tensor that could contradict the other's shape.
    if (a->length == 0) common.shape = b->shape;
    if (b->length == 0) common.shape = a->shape;
  }
  if (a->shape == b->shape) common.contents = core::Join(a->contents, b->contents);
  if (a->length == b->length) common.length = a->length;
  if (a->parts == b->parts) common.parts = a->parts;
  return Intern(std::move(common));
}

const Fact* FactTable::MapDims(const Fact* fact, const DimMapper& mapper) {
  Fact mapped = *fact;
  for (int axis = 0; axis < fact->shape.rank(); ++axis) {
    const Dim dim = mapper.dim(fact->shape[axis]);
    if (dim != fact->shape[axis]) mapped.shape = mapped.shape.With(axis, dim);
  }
  mapped.contents = core::MapDims(std::move(mapped.contents), mapper);
  mapped.length = mapper.dim(fact->length);
  for (Operand& part : mapped.parts) {
    // A bundle of bundles may be of any depth, so what is inside those is left as it is.
    if (part.fact->parts.empty()) part.fact = MapDims(part.fact, mapper);
  }
  return mapped == *fact ? fact : Intern(std::move(mapped));
}

std::string DescribeType(const Lattice& lattice, const TypeSet& types, const Fact& fact) {
  const TypeId only = types.only();
  if (!only && !fact.shape.ranked()) return fact.form.Around("?");
  std::string text(only ? lattice.ShortName(only) : "?");
  const bool is_tensor = !only || lattice[only].id.starts_with("tensor.");
  const bool in_map = fact.form.map_key() != ElementType::kUndefined;
  if (fact.shape.ranked() ? !in_map || fact.shape.rank() > 0 : is_tensor && !in_map) {
    text += ToString(fact.shape);
  }
  return fact.form.Around(text);
}

}  // namespace bbc::core
