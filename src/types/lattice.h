#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/id.h"
#include "types/type_set.h"

namespace bbc::core {

struct TypeNode {
  std::string id;
  std::string parent;
  bool abstract = false;
  std::string ffi_name;
  std::uint64_t wire_hash = 0;  // 0: none.
  std::string denotation;
};

// Why a node could not be registered.
struct LatticeError {
  std::size_t node;  // Index among the nodes that were offered.
  std::string message;
  std::string help;
};

// A tree of types: abstract nodes name sets of the concrete leaves below them.
class Lattice {
 public:
  Lattice();  // The built-in types.

  // Parents may come after their children. A node that is refused is left out.
  std::vector<LatticeError> Register(std::span<const TypeNode> nodes);

  const TypeNode& operator[](TypeId type) const { return entries_[type].node; }
  IdRange<TypeId> ids() const { return entries_.ids(); }
  std::vector<std::string_view> Names() const;
  TypeId Find(std::string_view id) const;
  TypeId FindByDenotation(std::string_view denotation) const;

  const TypeSet& Leaves(TypeId type) const { return entries_[type].leaves; }
  bool IsSubtype(TypeId type, TypeId ancestor) const {
    return entries_[type].ancestors.Contains(ancestor);
  }
  // The lower of two comparable types; none if they conflict.
  TypeId Meet(TypeId a, TypeId b) const;
  TypeId Join(TypeId a, TypeId b) const;
  // The lowest node that covers all of `types`.
  TypeId Cover(const TypeSet& types) const;

  // "f32" for a tensor leaf, else the id.
  std::string_view ShortName(TypeId type) const;
  // "f32", "f16 or f32", or the id of the abstract node that names exactly this set.
  std::string Describe(const TypeSet& types) const;

 private:
  struct Entry {
    TypeNode node;
    TypeId parent;
    TypeSet leaves;
    TypeSet ancestors;  // Itself included.
  };

  void Link(TypeId type, TypeId parent);
  TypeId Append(TypeNode node);
  std::string ClashOf(const TypeNode& node) const;

  IdVector<TypeId, Entry> entries_;
  std::map<std::string, TypeId, std::less<>> by_id_;
  std::map<std::string, TypeId, std::less<>> by_denotation_;
};

}  // namespace bbc::core
