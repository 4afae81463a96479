#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/id.h"
#include "solve/solution.h"
#include "types/type_set.h"

namespace bbc::core {

// The unknown lattice types: union-find classes, each with the leaves that it may still be.
// Classes only narrow, and each remembers what last narrowed it.
class TypeVars {
 public:
  TypeVar New(const TypeSet& types, TypeOrigin origin);
  TypeVar Root(TypeVar var) const;
  const TypeSet& Types(TypeVar var) const { return classes_[Root(var)].types; }
  const TypeOrigin& Origin(TypeVar var) const { return classes_[Root(var)].origin; }

  // On a conflict these change nothing and give false.
  [[nodiscard]] bool Narrow(TypeVar var, const TypeSet& allowed, TypeOrigin origin);
  [[nodiscard]] bool Equate(TypeVar a, TypeVar b);

  // `watcher` is woken, once, when the class next narrows.
  void Watch(TypeVar var, std::uint32_t watcher);
  std::vector<std::uint32_t> TakeWoken() { return std::exchange(woken_, {}); }

  // Changes between the two calls are undone, and wake nobody. Trials nest.
  std::size_t BeginTrial();
  void EndTrial(std::size_t mark);

 private:
  struct Class {
    TypeSet types;
    TypeOrigin origin;
    TypeVar parent;
    std::uint32_t size = 1;
  };

  Class& Edit(TypeVar root);
  void Wake(TypeVar root);
  void MoveWatchers(TypeVar from, TypeVar to);

  IdVector<TypeVar, Class> classes_;
  absl::flat_hash_map<TypeVar, std::vector<std::uint32_t>> watchers_;
  std::vector<std::uint32_t> woken_;
  std::vector<std::pair<TypeVar, Class>> trail_;
  int open_trials_ = 0;
};

}  // namespace bbc::core
