#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "dims/dim.h"
#include "dims/effort.h"
#include "dims/env.h"
#include "dims/expr/knowledge.h"
#include "dims/expr/node.h"
#include "dims/expr/polynomial.h"

namespace bbc::core {

// Keeps one copy of each value, at an address that never changes.
template <typename T>
class NodeInterner {
 public:
  // The stored copy, and whether it is new.
  std::pair<T*, bool> Intern(T value) {
    if (const auto found = index_.find(&value); found != index_.end()) return {*found, false};
    T* stored = &values_.emplace_back(std::move(value));
    index_.insert(stored);
    return {stored, true};
  }

 private:
  struct ByValue {
    std::size_t operator()(const T* value) const { return absl::HashOf(*value); }
    bool operator()(const T* a, const T* b) const { return *a == *b; }
  };

  std::deque<T> values_;
  absl::flat_hash_set<T*, ByValue, ByValue> index_;
};

enum class DimOperation : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kFloorDiv,
  kCeilDiv,
  kTruncDiv,
  kMin,
  kMax,
  kBroadcast,
};

// The storage behind a DimEnv. It interns what it is given, and simplifies nothing.
class DimArena {
 public:
  Dim NewSymbol(Symbol symbol);
  std::size_t symbol_count() const { return symbols_.size(); }
  const Symbol& symbol(SymbolId id) const { return symbols_[id.index()].declared; }
  const Atom& symbol_atom(SymbolId id) const { return symbols_[id.index()].atom; }
  SymbolId FindSymbol(std::string_view name) const;

  // These give unknown past the caps.
  Dim InternAtom(AtomKind kind, DimOperands operands);
  Dim InternPolynomial(const Polynomial& polynomial);
  Cond InternCondition(CondNode condition);

  Knowledge& knowledge() { return knowledge_; }
  Effort& effort() { return effort_; }
  Epoch epoch() const { return knowledge_.epoch(); }

  // `compute` is given the operands simplified, and is not called again until the epoch changes.
  Dim Memoize(DimOperation operation, Dim a, Dim b, absl::FunctionRef<Dim(Dim, Dim)> compute);
  Cond Memoize(CondKind kind, Dim a, Dim b, absl::FunctionRef<Cond(Dim, Dim)> compute);

 private:
  struct SymbolEntry {
    Symbol declared;
    Atom atom;
  };

  std::string UniqueName(std::string name);
  const DimNode* InternNode(DimNode node);
  void GiveNode(Atom& atom);

  std::deque<SymbolEntry> symbols_;
  absl::flat_hash_map<std::string_view, SymbolId> symbols_by_name_;
  absl::flat_hash_map<std::string, int> last_suffixes_;

  NodeInterner<Atom> atoms_;
  NodeInterner<DimNode> nodes_;
  NodeInterner<CondNode> conditions_;

  Knowledge knowledge_;
  Effort effort_;
  absl::flat_hash_map<std::tuple<DimOperation, Dim, Dim>, Cached<Dim>> dim_memo_;
  absl::flat_hash_map<std::tuple<CondKind, Dim, Dim>, Cached<Cond>> cond_memo_;
};

// One of the two must not be a constant.
inline DimArena& ArenaOf(Dim a, Dim b = {}) { return *(a.node() != nullptr ? a : b).node()->arena; }
inline DimArena& ArenaOf(const Atom& atom) { return *atom.node->arena; }

inline const std::string& NameOf(const Atom& symbol) {
  return ArenaOf(symbol).symbol(symbol.id).name;
}

// The dim that is exactly this polynomial, not simplified.
Dim InternAsWritten(const Polynomial& polynomial);

}  // namespace bbc::core
