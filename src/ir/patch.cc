#include "ir/patch.h"

#include <utility>

namespace bbc::core {

ValueId Patch::AddConstant(Dense data, ValueId like, bool outside) {
  NewValue& value = values_.emplace_back();
  value.element = data.element();
  value.fact.shape = Shape::Of(data.dims());
  value.data = std::move(data);
  value.like = like;
  value.outside = outside;
  return IdOf(values_.size() - 1);
}

ValueId Patch::AddList(const Ints& values) {
  return AddConstant(Dense::OfInts(ElementType::kI64, {std::ssize(values)}, values));
}

ValueId Patch::AddNode(NewNode node, ElementType element, Fact fact) {
  values_.push_back({.node = std::move(node), .element = element, .fact = std::move(fact)});
  return IdOf(values_.size() - 1);
}

}  // namespace bbc::core
