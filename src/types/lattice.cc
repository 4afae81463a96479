#include "types/lattice.h"

#include <algorithm>

#include "base/text.h"
#include "fmt/format.h"
#include "types/builtin_types.h"

namespace bbc::core {
namespace {

// Whether following parents from `nodes[start]` leads back to it.
bool IsOwnAncestor(std::span<const TypeNode> nodes, std::size_t start) {
  const TypeNode* node = &nodes[start];
  for (std::size_t step = 0; step < nodes.size(); ++step) {
    if (node->parent == nodes[start].id) return true;
    const auto parent = std::ranges::find(nodes, node->parent, &TypeNode::id);
    if (parent == nodes.end()) return false;
    node = &*parent;
  }
  return false;
}

}  // namespace

Lattice::Lattice() {
  for (TypeNode& node : BuiltinTypes()) Append(std::move(node));
  // Tensor leaves come before their parent, so abstract nodes are linked first.
  for (const bool abstract : {true, false}) {
    for (const TypeId type : ids()) {
      if ((*this)[type].abstract == abstract) Link(type, Find((*this)[type].parent));
    }
  }
}

std::vector<LatticeError> Lattice::Register(std::span<const TypeNode> nodes) {
  if (const std::size_t room = kMaxTypes - entries_.size(); nodes.size() > room) {
    return {{room, fmt::format("there are {} new types, and room for {}", nodes.size(), room),
             "declare only the types that this model uses"}};
  }
  std::vector<LatticeError> errors;
  std::vector<bool> done(nodes.size());
  for (bool progress = true; std::exchange(progress, false);) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const TypeId parent = Find(nodes[i].parent);
      if (done[i] || !parent) continue;
      done[i] = progress = true;
      if (std::string clash = ClashOf(nodes[i]); !clash.empty()) {
        errors.push_back({i, std::move(clash), "give each type its own id, hash and denotation"});
      } else if (!(*this)[parent].abstract) {
        errors.push_back({i,
                          fmt::format("`{}` is concrete, so `{}` cannot be below it",
                                      nodes[i].parent, nodes[i].id),
                          "choose an abstract parent, such as `tensor` or `any`"});
      } else {
        Link(Append(nodes[i]), parent);
      }
    }
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (done[i]) continue;
    if (IsOwnAncestor(nodes, i)) {
      errors.push_back({i, fmt::format("the parents of `{}` form a cycle", nodes[i].id),
                        "give one of them a built-in parent, such as `tensor` or `any`"});
    } else if (std::ranges::find(nodes, nodes[i].parent, &TypeNode::id) == nodes.end()) {
      errors.push_back({i,
                        fmt::format("`{}` has the parent `{}`, which is not a type", nodes[i].id,
                                    nodes[i].parent),
                        SuggestName(nodes[i].parent, Names())});
    }
  }
  std::ranges::sort(errors, {}, &LatticeError::node);
  return errors;
}

std::string Lattice::ClashOf(const TypeNode& node) const {
  if (Find(node.id)) return fmt::format("there is already a type `{}`", node.id);
  if (const TypeId other = FindByDenotation(node.denotation)) {
    return fmt::format("`{}` has the denotation `{}`, which is that of `{}`", node.id,
                       node.denotation, (*this)[other].id);
  }
  for (const Entry& other : entries_) {
    if (node.wire_hash != 0 && other.node.wire_hash == node.wire_hash) {
      return fmt::format("`{}` has the wire hash {}, which is that of `{}`", node.id,
                         node.wire_hash, other.node.id);
    }
  }
  return "";
}

TypeId Lattice::Append(TypeNode node) {
  const TypeId type(entries_.size());
  by_id_.emplace(node.id, type);
  if (!node.denotation.empty()) by_denotation_.emplace(node.denotation, type);
  return entries_.Add({.node = std::move(node)});
}

void Lattice::Link(TypeId type, TypeId parent) {
  Entry& entry = entries_[type];
  entry.parent = parent;
  entry.ancestors = parent ? entries_[parent].ancestors | type : TypeSet(type);
  if (entry.node.abstract) return;
  for (TypeId above = type; above; above = entries_[above].parent) {
    entries_[above].leaves.Insert(type);
  }
}

std::vector<std::string_view> Lattice::Names() const {
  std::vector<std::string_view> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.emplace_back(entry.node.id);
  return names;
}

TypeId Lattice::Find(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? TypeId() : found->second;
}

TypeId Lattice::FindByDenotation(std::string_view denotation) const {
  const auto found = by_denotation_.find(denotation);
  return found == by_denotation_.end() ? TypeId() : found->second;
}

TypeId Lattice::Meet(TypeId a, TypeId b) const {
  if (IsSubtype(a, b)) return a;
  return IsSubtype(b, a) ? b : TypeId();
}

TypeId Lattice::Join(TypeId a, TypeId b) const {
  while (!IsSubtype(b, a)) a = entries_[a].parent;
  return a;
}

TypeId Lattice::Cover(const TypeSet& types) const {
  if (const TypeId only = types.only()) return only;
  for (TypeId type : ids()) {
    if (!types.Contains(type)) continue;
    while (!Leaves(type).Includes(types)) type = entries_[type].parent;
    return type;
  }
  return kAnyType;
}

std::string_view Lattice::ShortName(TypeId type) const {
  const ElementType element = ElementOf(type);
  return element == ElementType::kUndefined ? std::string_view((*this)[type].id) : NameOf(element);
}

std::string Lattice::Describe(const TypeSet& types) const {
  if (const TypeId cover = Cover(types); Leaves(cover) == types) {
    return std::string(ShortName(cover));
  }
  std::vector<std::string> names;
  for (const TypeId type : ids()) {
    if (types.Contains(type)) names.emplace_back(ShortName(type));
  }
  return names.empty() ? "no type" : JoinWords(names, "or");
}

}  // namespace bbc::core
