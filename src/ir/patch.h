#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/dense.h"
#include "ir/model.h"

namespace bbc::core {

using ValueIds = absl::InlinedVector<ValueId, 4>;

// An attribute of one integer, or of a list of them.
struct IntAttribute {
  std::string_view name;
  Ints values;
  bool is_list = true;

  static IntAttribute Single(std::string_view name, std::int64_t value) {
    return {.name = name, .values = {value}, .is_list = false};
  }
};

// A node of the default domain, with one result.
struct NewNode {
  std::string_view op;
  ValueIds inputs;
  std::vector<IntAttribute> attributes;
  // The node whose name, metadata and other attributes it takes. With none, it takes the metadata
  // of the node that the patch replaces, and a name made from that one's.
  NodeId like;
  std::vector<std::string_view> without;  // Attributes of `like` that it does not take.
};

// A constant, or the result of a new node.
struct NewValue {
  std::optional<Dense> data;
  NewNode node;
  ElementType element = ElementType::kUndefined;
  Fact fact;
  ValueId like;          // A constant's name is made from this one's.
  bool outside = false;  // Made from external data.
};

// What takes the place of one node. Making one changes nothing.
class Patch {
 public:
  // New values get their ids from `value_count` on.
  explicit Patch(std::size_t value_count) : first_(value_count) {}

  ValueId AddConstant(Dense data, ValueId like = {}, bool outside = false);
  ValueId AddList(const Ints& values);
  // If this is to be a result, it takes the type and the fact of the value that it replaces.
  ValueId AddNode(NewNode node, ElementType element = ElementType::kUndefined, Fact fact = {});
  // Forgets the values past the first `count`.
  void Truncate(std::size_t count) { values_.resize(count); }

  const std::vector<NewValue>& values() const { return values_; }
  bool IsNew(ValueId value) const { return value && value.index() >= first_; }
  ValueId IdOf(std::size_t position) const { return ValueId(first_ + position); }
  const NewValue& operator[](ValueId value) const { return values_[value.index() - first_]; }

  ValueIds results;  // One for each output of the node; none for one that nothing reads.
  GraphId inlined;   // A subgraph of the node, whose nodes come before the new ones.

 private:
  std::size_t first_;
  std::vector<NewValue> values_;
};

}  // namespace bbc::core
