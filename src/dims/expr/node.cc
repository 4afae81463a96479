#include "dims/expr/node.h"

#include <algorithm>
#include <compare>
#include <numeric>
#include <vector>

#include "dims/expr/arena.h"

namespace bbc::core {
namespace {

template <typename List>
std::strong_ordering OrderLists(const List& a, const List& b) {
  return std::lexicographical_compare_three_way(
      a.begin(), a.end(), b.begin(), b.end(),
      [](const auto& x, const auto& y) { return Order(x, y); });
}

std::strong_ordering OrderTerms(const Term& a, const Term& b) {
  const std::strong_ordering order = Order(a.factors, b.factors);
  return order != 0 ? order : a.coefficient <=> b.coefficient;
}

template <typename Expression>
std::vector<SymbolId> SortedSymbols(const Expression& expression) {
  std::vector<SymbolId> symbols;
  ForEachAtom(expression, [&](const Atom& atom) {
    if (atom.id) symbols.push_back(atom.id);
  });
  std::ranges::sort(symbols);
  symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
  return symbols;
}

}  // namespace

void Outline::Include(const Outline& part) {
  several_symbols |= part.several_symbols || (symbol != nullptr && symbol != part.symbol);
  symbol = part.symbol;
  if (part.period != 1) period = std::min(std::lcm(period, part.period), kLongestPeriod);
  size += part.size;
  depth = std::max(depth, part.depth);
  stage = std::max(stage, part.stage);
  nonlinear |= part.nonlinear;
  partial |= part.partial;
  broadcasts |= part.broadcasts;
  tangled |= part.tangled;
}

bool Satisfies(CondKind kind, Wide left, Wide right) {
  if (left == right) return kind != CondKind::kNe;
  return kind == CondKind::kNe || kind == (left < right ? CondKind::kLe : CondKind::kGe);
}

CondKind Mirrored(CondKind kind) {
  if (kind == CondKind::kLe) return CondKind::kGe;
  return kind == CondKind::kGe ? CondKind::kLe : kind;
}

std::strong_ordering Order(const Atom* a, const Atom* b) {
  if (a == b) return std::strong_ordering::equal;
  if (a->kind != b->kind) return a->kind <=> b->kind;
  if (a->kind != AtomKind::kSymbol) return OrderLists(a->operands, b->operands);
  return NameOf(*a) <=> NameOf(*b);
}

std::strong_ordering Order(const Monomial& a, const Monomial& b) {
  return a.size() != b.size() ? b.size() <=> a.size() : OrderLists(a, b);
}

std::strong_ordering Order(Dim a, Dim b) {
  if (a.node() == b.node()) return a.offset() <=> b.offset();
  if (a.node() == nullptr) return std::strong_ordering::greater;
  if (b.node() == nullptr) return std::strong_ordering::less;
  const auto& left = a.node()->terms;
  const auto& right = b.node()->terms;
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(),
                                                right.end(), OrderTerms);
}

std::strong_ordering Order(const CondNode* a, const CondNode* b) {
  if (a == b) return std::strong_ordering::equal;
  // Divisions go last, so that `n == 0 or x % n == 0` can be evaluated from the left.
  if (a->outline.partial != b->outline.partial) return a->outline.partial <=> b->outline.partial;
  if (a->is_comparison() != b->is_comparison()) return b->is_comparison() <=> a->is_comparison();
  if (!a->is_comparison()) {
    return a->kind != b->kind ? a->kind <=> b->kind : OrderLists(a->parts, b->parts);
  }
  if (a->outline.several_symbols != b->outline.several_symbols) {
    return b->outline.several_symbols <=> a->outline.several_symbols;
  }
  if (a->left != b->left) return Order(a->left_dim(), b->left_dim());
  return a->right != b->right ? a->right <=> b->right : a->kind <=> b->kind;
}

void ForEachAtom(Dim dim, AtomVisitor visit) {
  if (dim.node() == nullptr) return;
  for (const Term& term : dim.node()->terms) {
    for (const Atom* atom : term.factors) {
      for (const Dim operand : atom->operands) ForEachAtom(operand, visit);
      visit(*atom);
    }
  }
}

void ForEachAtom(const CondNode& condition, AtomVisitor visit) {
  ForEachAtom(condition.left_dim(), visit);
  for (const CondNode* part : condition.parts) ForEachAtom(*part, visit);
}

int SizeOf(Dim dim) { return dim.node() == nullptr ? 0 : dim.node()->outline.size; }

int SizeOf(Cond condition) {
  return condition.node() == nullptr ? 0 : condition.node()->outline.size;
}

bool IsNegated(Dim dim) {
  return dim.node() != nullptr && std::ranges::all_of(dim.node()->terms, [](const Term& term) {
           return term.coefficient < 0;
         });
}

std::vector<SymbolId> SymbolsOf(Dim dim) { return SortedSymbols(dim); }

std::vector<SymbolId> SymbolsOf(Cond condition) {
  return condition.node() == nullptr ? std::vector<SymbolId>() : SortedSymbols(*condition.node());
}

DimStage StageOf(Dim dim) {
  if (dim.node() != nullptr) return dim.node()->outline.stage;
  return dim.known() ? DimStage::kConstant : DimStage::kUnknown;
}

DimStage StageOf(Cond condition) {
  if (condition.node() != nullptr) return condition.node()->outline.stage;
  return condition.known() ? DimStage::kConstant : DimStage::kUnknown;
}

}  // namespace bbc::core
