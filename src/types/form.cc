#include "types/form.h"

#include <algorithm>

#include "fmt/format.h"

namespace bbc::core {

Form Form::Inside(Container container, ElementType map_key) const {
  const bool second_map = container == Container::kMap && map_key_ != ElementType::kUndefined;
  if (!known_ || layers_.back() != Container::kNone || second_map) return Unknown();
  Form outer = *this;
  std::shift_right(outer.layers_.begin(), outer.layers_.end(), 1);
  outer.layers_.front() = container;
  if (container == Container::kMap) outer.map_key_ = map_key;
  return outer;
}

Form Form::Inner() const {
  Form inner = *this;
  std::shift_left(inner.layers_.begin(), inner.layers_.end(), 1);
  inner.layers_.back() = Container::kNone;
  if (outermost() == Container::kMap) inner.map_key_ = ElementType::kUndefined;
  return inner;
}

std::string Form::Around(std::string_view innermost) const {
  switch (outermost()) {
    case Container::kSequence:
      return fmt::format("seq({})", Inner().Around(innermost));
    case Container::kOptional:
      return fmt::format("optional({})", Inner().Around(innermost));
    case Container::kMap:
      return fmt::format("map({}, {})", NameOf(map_key_), Inner().Around(innermost));
    case Container::kSparse:
      return fmt::format("sparse({})", Inner().Around(innermost));
    case Container::kNone:
      break;
  }
  return std::string(innermost);
}

}  // namespace bbc::core
