#include "dims/expr/arena.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "absl/strings/str_cat.h"
#include "dims/text/names.h"

namespace bbc::core {
namespace {

// Normalising one operation costs about as much as visiting this many atoms.
constexpr int kStepsPerOperation = 16;
constexpr std::size_t kMaxExaminedOperands = 3;

Outline OutlineOfTerms(std::span<const Term> terms) {
  Outline outline;
  for (const Term& term : terms) {
    for (const Atom* atom : term.factors) outline.Include(atom->outline);
    outline.nonlinear |= term.factors.size() > 1;
  }
  return outline;
}

Outline OutlineOfAtom(const Atom& atom) {
  Outline outline;
  for (const Dim operand : atom.operands) {
    if (operand.node() != nullptr) outline.Include(operand.node()->outline);
  }
  ++outline.size;
  ++outline.depth;
  outline.broadcasts |= atom.kind == AtomKind::kBroadcast;
  outline.tangled |=
      atom.kind == AtomKind::kBroadcast && atom.operands.size() > kMaxExaminedOperands;
  if (const std::optional<std::int64_t> divisor = atom.constant_divisor()) {
    outline.period = std::min(outline.period * std::min(*divisor, kLongestPeriod), kLongestPeriod);
  } else if (atom.kind == AtomKind::kQuotient) {
    outline.partial = true;
  }
  return outline;
}

}  // namespace

Dim DimArena::NewSymbol(Symbol symbol) {
  const SymbolId id(symbols_.size());
  symbol.name = UniqueName(MakeIdentifier(symbol.name));
  SymbolEntry& entry = symbols_.emplace_back();
  entry.atom.id = id;
  entry.atom.outline = {.symbol = &entry.atom, .size = 1, .stage = symbol.stage};
  entry.declared = std::move(symbol);
  symbols_by_name_.emplace(entry.declared.name, id);
  GiveNode(entry.atom);
  return entry.atom.dim();
}

std::string DimArena::UniqueName(std::string name) {
  if (!symbols_by_name_.contains(name)) return name;
  int& suffix = last_suffixes_.try_emplace(name, 1).first->second;
  while (true) {
    std::string numbered = absl::StrCat(name, "_", ++suffix);
    if (!symbols_by_name_.contains(numbered)) return numbered;
  }
}

SymbolId DimArena::FindSymbol(std::string_view name) const {
  const auto found = symbols_by_name_.find(name);
  return found == symbols_by_name_.end() ? SymbolId() : found->second;
}

void DimArena::GiveNode(Atom& atom) {
  atom.node = InternNode({.terms = {{.coefficient = 1, .factors = {&atom}}},  //
                          .outline = atom.outline});
}

Dim DimArena::InternAtom(AtomKind kind, DimOperands operands) {
  if (!std::ranges::all_of(operands, &Dim::known)) return {};
  Atom atom = {.kind = kind, .operands = std::move(operands)};
  atom.outline = OutlineOfAtom(atom);
  if (atom.outline.size > kMaxDimSize || atom.outline.depth > kMaxDimDepth) return {};
  const auto [stored, is_new] = atoms_.Intern(std::move(atom));
  if (is_new) GiveNode(*stored);
  // Its maker has just simplified it.
  stored->node->simplified = {epoch(), stored->dim()};
  return stored->dim();
}

Dim DimArena::InternPolynomial(const Polynomial& polynomial) {
  const std::span<const Term> terms = polynomial.variable_terms();
  const Outline outline = OutlineOfTerms(terms);
  if (outline.size > kMaxDimSize) return {};
  return {InternNode({.terms = {terms.begin(), terms.end()}, .outline = outline}),
          polynomial.constant_term()};
}

const DimNode* DimArena::InternNode(DimNode node) {
  const auto [stored, is_new] = nodes_.Intern(std::move(node));
  if (!is_new) return stored;
  std::int64_t content = 0;
  for (const Term& term : stored->terms) content = std::gcd(content, term.coefficient);
  stored->arena = this;
  stored->scale = stored->terms[0].coefficient < 0 ? -content : content;
  stored->primitive = stored;
  if (stored->scale != 1) {
    DimNode primitive = {.terms = stored->terms, .outline = stored->outline};
    for (Term& term : primitive.terms) term.coefficient /= stored->scale;
    stored->primitive = InternNode(std::move(primitive));
  }
  return stored;
}

Cond DimArena::InternCondition(CondNode condition) {
  Outline& outline = condition.outline;
  if (condition.is_comparison()) {
    outline = condition.left->outline;
    ++outline.size;
  }
  for (const CondNode* part : condition.parts) outline.Include(part->outline);
  if (++outline.depth > kMaxCondDepth || outline.size > kMaxCondSize) return {};
  condition.arena = this;
  return Cond(conditions_.Intern(std::move(condition)).first);
}

Dim DimArena::Memoize(DimOperation operation, Dim a, Dim b,
                      absl::FunctionRef<Dim(Dim, Dim)> compute) {
  const std::tuple key(operation, a, b);
  const auto found = dim_memo_.find(key);
  if (found != dim_memo_.end() && found->second.epoch == epoch()) return found->second.value;
  effort_.Spend(kStepsPerOperation);
  const Dim result = compute(Simplify(a), Simplify(b));
  dim_memo_[key] = {epoch(), result};
  return result;
}

Cond DimArena::Memoize(CondKind kind, Dim a, Dim b, absl::FunctionRef<Cond(Dim, Dim)> compute) {
  const std::tuple key(kind, a, b);
  const auto found = cond_memo_.find(key);
  if (found != cond_memo_.end() && found->second.epoch == epoch()) return found->second.value;
  effort_.Spend(kStepsPerOperation);
  const Cond result = compute(Simplify(a), Simplify(b));
  cond_memo_[key] = {epoch(), result};
  return result;
}

Dim InternAsWritten(const Polynomial& polynomial) {
  if (!polynomial.valid()) return {};
  if (polynomial.variable_terms().empty()) return polynomial.constant_term();
  return ArenaOf(*polynomial.terms()[0].factors[0]).InternPolynomial(polynomial);
}

}  // namespace bbc::core
