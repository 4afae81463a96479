#pragma once

#include <cstddef>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "base/id.h"

namespace bbc::core {

// Finds some of a model's nodes or values by name. It holds only their ids, a fifth of the memory
// of a map, so it stays in the cache. A name must not change while the table has it.
template <typename ItemId, typename Item>
class NameTable {
 public:
  NameTable(const IdVector<ItemId, Item>& items, std::size_t expected)
      : ids_(0, ByName{&items}, ByName{&items}), items_(items) {
    ids_.reserve(expected);
  }

  ItemId Find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? ItemId() : *found;
  }

  // If the name is taken, this gives the item that has it and changes nothing.
  ItemId Add(ItemId id) {
    const auto [entry, is_new] = ids_.insert(id);
    return is_new ? ItemId() : *entry;
  }

  void Replace(ItemId id) {
    ids_.erase(items_[id].name);
    ids_.insert(id);
  }

 private:
  // Both the hash and the equality.
  struct ByName {
    using is_transparent = void;

    static std::string_view NameOf(std::string_view name) { return name; }
    std::string_view NameOf(ItemId id) const { return (*items)[id].name; }
    std::size_t operator()(auto key) const { return absl::HashOf(NameOf(key)); }
    bool operator()(auto a, auto b) const { return NameOf(a) == NameOf(b); }

    const IdVector<ItemId, Item>* items;
  };

  absl::flat_hash_set<ItemId, ByName, ByName> ids_;
  const IdVector<ItemId, Item>& items_;
};

}  // namespace bbc::core
