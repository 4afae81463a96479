#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "dims/dim.h"
#include "dims/env.h"
#include "dims/expr/integers.h"
#include "dims/expr/node.h"

namespace bbc::core {

// What has been learned about a primitive polynomial.
struct NodeKnowledge {
  IntRange range;
  Residue residue;
  bool exact_quotient = false;  // It is a quotient whose division leaves no remainder.
};

struct Definition {
  Dim value;      // What takes the symbol's place; unknown if nothing does.
  int chain = 0;  // The longest chain of definitions that leads to this symbol.
};

// Stores what was learned, and undoes it scope by scope. learn.cc decides what to store.
class Knowledge {
 public:
  Epoch epoch() const { return epoch_; }

  NodeKnowledge About(const DimNode* primitive) const;
  Definition DefinitionOf(SymbolId symbol) const;
  // Whether this very condition was learned, or its equivalent.
  bool Holds(const CondNode* condition) const;
  // The latest conditions on a symbol that say more than its range does.
  std::span<const CondNode* const> FactsAbout(SymbolId symbol) const;
  // False if no division can be exact by what was learned.
  bool knows_divisibility() const { return knows_divisibility_; }

  void Set(const DimNode* primitive, const NodeKnowledge& knowledge);
  void Set(SymbolId symbol, const Definition& definition);
  void MarkTrue(const CondNode* condition);
  void SetEquivalent(const CondNode* condition, const CondNode* equivalent);
  void AddFact(SymbolId symbol, const CondNode* condition);

  void Push();
  void Pop();

 private:
  struct NodeChanged {
    const DimNode* node;
    NodeKnowledge before;
  };
  struct DefinitionChanged {
    SymbolId symbol;
    Definition before;
  };
  struct MarkedTrue {
    const CondNode* condition;
  };
  struct EquivalentChanged {
    const CondNode* condition;
    const CondNode* before;
  };
  struct FactAdded {
    SymbolId symbol;
  };
  using Change =
      std::variant<NodeChanged, DefinitionChanged, MarkedTrue, EquivalentChanged, FactAdded>;

  struct Scope {
    std::size_t changes;
    Epoch epoch;
    bool knows_divisibility;
  };

  void Record(const Change& change);
  void Undo(const NodeChanged& change) { nodes_[change.node] = change.before; }
  void Undo(const DefinitionChanged& change) { definitions_[change.symbol] = change.before; }
  void Undo(const MarkedTrue& change) { learned_.erase(change.condition); }
  void Undo(const EquivalentChanged& change) { equivalents_[change.condition] = change.before; }
  void Undo(const FactAdded& change) { facts_[change.symbol].pop_back(); }

  absl::flat_hash_map<const DimNode*, NodeKnowledge> nodes_;
  absl::flat_hash_map<SymbolId, Definition> definitions_;
  absl::flat_hash_map<SymbolId, std::vector<const CondNode*>> facts_;
  absl::flat_hash_set<const CondNode*> learned_;
  absl::flat_hash_map<const CondNode*, const CondNode*> equivalents_;
  bool knows_divisibility_ = false;

  std::vector<Change> changes_;
  std::vector<Scope> scopes_;
  Epoch epoch_ = 1;
  Epoch last_epoch_ = 1;
};

}  // namespace bbc::core
