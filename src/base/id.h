#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace bbc::core {

// A dense index that cannot be mixed up with an index of another kind. Default: none.
template <typename Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}

  constexpr std::uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != kNone; }
  constexpr auto operator<=>(const Id&) const = default;

  template <typename H>
  friend H AbslHashValue(H state, Id id) {
    return H::combine(std::move(state), id.index_);
  }

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t index_ = kNone;
};

// Consecutive ids, for range-based loops.
template <typename Key>
class IdRange {
 public:
  struct Iterator {
    std::size_t index;
    Key operator*() const { return Key(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  constexpr IdRange() = default;
  constexpr IdRange(std::size_t first, std::size_t end) : first_(first), end_(end) {}

  Iterator begin() const { return {first_}; }
  Iterator end() const { return {end_}; }
  std::size_t size() const { return end_ - first_; }
  std::size_t OffsetOf(Key id) const { return id.index() - first_; }

 private:
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

template <typename Key, typename T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t size, const T& fill = T()) : items_(size, fill) {}

  Key Add(T item) {
    items_.push_back(std::move(item));
    return Key(items_.size() - 1);
  }
  void Reserve(std::size_t size) { items_.reserve(size); }

  decltype(auto) operator[](Key id) { return items_[id.index()]; }
  decltype(auto) operator[](Key id) const { return items_[id.index()]; }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  IdRange<Key> ids() const { return {0, items_.size()}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace bbc::core
