#include "dims/expr/knowledge.h"

#include <algorithm>
#include <utility>

namespace bbc::core {
namespace {

// Keeps the cost of a proof independent of how much has been learned.
constexpr std::size_t kMaxFactsUsed = 12;

}  // namespace

NodeKnowledge Knowledge::About(const DimNode* primitive) const {
  const auto found = nodes_.find(primitive);
  return found == nodes_.end() ? NodeKnowledge() : found->second;
}

Definition Knowledge::DefinitionOf(SymbolId symbol) const {
  const auto found = definitions_.find(symbol);
  return found == definitions_.end() ? Definition() : found->second;
}

bool Knowledge::Holds(const CondNode* condition) const {
  const auto is_learned = [this](const CondNode* node) { return learned_.contains(node); };
  if (is_learned(condition)) return true;
  const auto found = equivalents_.find(condition);
  if (found == equivalents_.end() || found->second == nullptr) return false;
  const CondNode* equivalent = found->second;
  return equivalent->kind == CondKind::kAnd ? std::ranges::all_of(equivalent->parts, is_learned)
                                            : is_learned(equivalent);
}

std::span<const CondNode* const> Knowledge::FactsAbout(SymbolId symbol) const {
  const auto found = facts_.find(symbol);
  if (found == facts_.end()) return {};
  return std::span(found->second).last(std::min(found->second.size(), kMaxFactsUsed));
}

void Knowledge::Set(const DimNode* primitive, const NodeKnowledge& knowledge) {
  Record(NodeChanged{primitive, std::exchange(nodes_[primitive], knowledge)});
  knows_divisibility_ |= knowledge.exact_quotient || knowledge.residue.modulus != 1;
}

void Knowledge::Set(SymbolId symbol, const Definition& definition) {
  Record(DefinitionChanged{symbol, std::exchange(definitions_[symbol], definition)});
}

void Knowledge::MarkTrue(const CondNode* condition) {
  if (learned_.insert(condition).second) Record(MarkedTrue{condition});
}

// Nothing follows until the equivalent is learned, so the epoch stays.
void Knowledge::SetEquivalent(const CondNode* condition, const CondNode* equivalent) {
  const CondNode* before = std::exchange(equivalents_[condition], equivalent);
  if (!scopes_.empty()) changes_.emplace_back(EquivalentChanged{condition, before});
}

void Knowledge::AddFact(SymbolId symbol, const CondNode* condition) {
  facts_[symbol].push_back(condition);
  Record(FactAdded{symbol});
}

void Knowledge::Push() { scopes_.push_back({changes_.size(), epoch_, knows_divisibility_}); }

// The epoch of the Push returns, and with it all that was cached then and not overwritten since.
void Knowledge::Pop() {
  const Scope scope = scopes_.back();
  scopes_.pop_back();
  for (; changes_.size() > scope.changes; changes_.pop_back()) {
    std::visit([this](const auto& change) { Undo(change); }, changes_.back());
  }
  epoch_ = scope.epoch;
  knows_divisibility_ = scope.knows_divisibility;
}

void Knowledge::Record(const Change& change) {
  if (!scopes_.empty()) changes_.push_back(change);
  epoch_ = ++last_epoch_;
}

}  // namespace bbc::core
