#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "base/id.h"
#include "base/limits.h"
#include "types/element_type.h"

namespace bbc::core {

// A node of the lattice. In every lattice, `any` is 0 and a tensor leaf has its ONNX code.
using TypeId = Id<struct TypeTag>;
// An unknown of the solver, which holds a TypeSet.
using TypeVar = Id<struct TypeVarTag>;

inline constexpr TypeId kAnyType(0);
constexpr TypeId TensorType(ElementType element) {
  return TypeId(static_cast<std::size_t>(element));
}
// kUndefined unless `type` is one of ONNX's tensor types.
constexpr ElementType ElementOf(TypeId type) {
  return type.index() <= kLastElementType ? static_cast<ElementType>(type.index())
                                          : ElementType::kUndefined;
}

// The concrete types that a value may still have. A tree cannot say "f16 or f32"; a set can.
class TypeSet {
 public:
  constexpr TypeSet() = default;  // Empty.
  constexpr TypeSet(TypeId leaf) { Insert(leaf); }
  constexpr TypeSet(ElementType element) : TypeSet(TensorType(element)) {}
  constexpr TypeSet(std::initializer_list<ElementType> elements) {
    for (const ElementType element : elements) Insert(TensorType(element));
  }

  constexpr void Insert(TypeId leaf) { words_[leaf.index() / 64] |= Bit(leaf); }
  constexpr bool Contains(TypeId leaf) const {
    return (words_[leaf.index() / 64] & Bit(leaf)) != 0;
  }
  constexpr bool Includes(const TypeSet& other) const { return (*this & other) == other; }
  constexpr bool empty() const { return *this == TypeSet(); }

  // The member, if there is exactly one.
  constexpr TypeId only() const {
    TypeId found;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      if (words_[i] == 0) continue;
      if (found || !std::has_single_bit(words_[i])) return {};
      found = TypeId((i * 64) + std::countr_zero(words_[i]));
    }
    return found;
  }

  friend constexpr TypeSet operator&(TypeSet a, const TypeSet& b) {
    for (std::size_t i = 0; i < a.words_.size(); ++i) a.words_[i] &= b.words_[i];
    return a;
  }
  friend constexpr TypeSet operator|(TypeSet a, const TypeSet& b) {
    for (std::size_t i = 0; i < a.words_.size(); ++i) a.words_[i] |= b.words_[i];
    return a;
  }
  constexpr bool operator==(const TypeSet&) const = default;

 private:
  static constexpr std::uint64_t Bit(TypeId leaf) {
    return std::uint64_t{1} << (leaf.index() % 64);
  }

  std::array<std::uint64_t, kMaxTypes / 64> words_{};
};

}  // namespace bbc::core
