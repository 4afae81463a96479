#include "solve/engine/type_vars.h"

namespace bbc::core {

TypeVar TypeVars::New(const TypeSet& types, TypeOrigin origin) {
  return classes_.Add({.types = types, .origin = origin});
}

// Union by size keeps paths short without compressing them, which a trial would have to undo.
TypeVar TypeVars::Root(TypeVar var) const {
  while (classes_[var].parent) var = classes_[var].parent;
  return var;
}

bool TypeVars::Narrow(TypeVar var, const TypeSet& allowed, TypeOrigin origin) {
  const TypeVar root = Root(var);
  const TypeSet meet = classes_[root].types & allowed;
  if (meet == classes_[root].types) return true;
  if (meet.empty()) return false;
  Class& narrowed = Edit(root);
  narrowed.types = meet;
  narrowed.origin = origin;
  Wake(root);
  return true;
}

bool TypeVars::Equate(TypeVar a, TypeVar b) {
  a = Root(a);
  b = Root(b);
  if (a == b) return true;
  const Class first = classes_[a];
  const Class second = classes_[b];
  // Two settled classes stay apart, so that each keeps its own origin.
  if (first.types == second.types && first.types.only()) return true;
  if (!Narrow(a, second.types, second.origin) || !Narrow(b, first.types, first.origin)) {
    return false;
  }
  if (first.size < second.size) std::swap(a, b);
  Edit(b).parent = a;
  Edit(a).size = first.size + second.size;
  MoveWatchers(b, a);
  return true;
}

void TypeVars::Watch(TypeVar var, std::uint32_t watcher) {
  watchers_[Root(var)].push_back(watcher);
}

std::size_t TypeVars::BeginTrial() {
  ++open_trials_;
  return trail_.size();
}

void TypeVars::EndTrial(std::size_t mark) {
  --open_trials_;
  for (; trail_.size() > mark; trail_.pop_back()) {
    classes_[trail_.back().first] = trail_.back().second;
  }
}

TypeVars::Class& TypeVars::Edit(TypeVar root) {
  if (open_trials_ > 0) trail_.emplace_back(root, classes_[root]);
  return classes_[root];
}

void TypeVars::Wake(TypeVar root) {
  if (open_trials_ > 0) return;
  if (const auto waiting = watchers_.extract(root)) {
    woken_.insert(woken_.end(), waiting.mapped().begin(), waiting.mapped().end());
  }
}

void TypeVars::MoveWatchers(TypeVar from, TypeVar to) {
  if (open_trials_ > 0) return;
  if (const auto waiting = watchers_.extract(from)) {
    std::vector<std::uint32_t>& joined = watchers_[to];
    joined.insert(joined.end(), waiting.mapped().begin(), waiting.mapped().end());
  }
}

}  // namespace bbc::core
