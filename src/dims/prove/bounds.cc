#include "dims/prove/bounds.h"

#include <algorithm>
#include <span>

#include "dims/expr/arena.h"
#include "dims/expr/polynomial.h"

namespace bbc::core {
namespace {

// Symbols are bounded by other symbols, in chains of any length. This many links are followed.
constexpr int kMaxBoundLinks = 16;

IntRange CombineOperandRanges(AtomKind kind, IntRange a, IntRange b) {
  switch (kind) {
    case AtomKind::kQuotient:
      return QuotientRange(a, b);
    case AtomKind::kMin:
      return {.low = std::min(a.low, b.low), .high = std::min(a.high, b.high)};
    case AtomKind::kMax:
      return {.low = std::max(a.low, b.low), .high = std::max(a.high, b.high)};
    default:
      return Hull(a, b);
  }
}

const Term* FindQuotientTerm(std::span<const Term> terms) {
  const auto found = std::ranges::find_if(terms, [](const Term& term) {
    return term.sole_factor() != nullptr && term.sole_factor()->constant_divisor();
  });
  return found == terms.end() ? nullptr : &*found;
}

class RangeFinder {
 public:
  IntRange OfDim(Dim dim) {
    if (!dim.known()) return {};
    const IntRange offset = IntRange::Only(dim.offset());
    return dim.node() == nullptr ? offset : OfNode(*dim.node()) + offset;
  }

  IntRange OfMonomial(const Monomial& monomial) {
    IntRange range = IntRange::Only(1);
    for (const Atom* atom : monomial) range = range * OfNode(*atom->node);
    return range;
  }

 private:
  IntRange OfNode(const DimNode& node) {
    const Epoch epoch = node.arena->epoch();
    if (node.range.epoch != epoch) {
      const IntRange range = node.scale == 1 ? OfPrimitive(node)
                                             : OfNode(*node.primitive) * IntRange::Only(node.scale);
      node.range = {epoch, range};
    }
    return node.range.value;
  }

  IntRange OfPrimitive(const DimNode& node) {
    const IntRange learned = node.arena->knowledge().About(&node).range;
    if (const Atom* atom = node.atom()) return Intersect(learned, OfAtom(*atom));
    const IntRange range = Intersect(learned, OfTerms(node.terms));
    if (node.terms.size() == 1 || FindQuotientTerm(node.terms) == nullptr) return range;
    return Intersect(range, WithoutQuotients(Polynomial(Dim(&node, 0))));
  }

  IntRange OfTerms(std::span<const Term> terms) {
    IntRange range = IntRange::Only(0);
    for (const Term& term : terms) {
      range = range + (OfMonomial(term.factors) * IntRange::Only(term.coefficient));
    }
    return range;
  }

  // Writes k*(x//k) as x less a remainder, so that x can cancel: `x - 2*(x//2)` is 0 or 1.
  IntRange WithoutQuotients(Polynomial sum) {
    IntRange remainders = IntRange::Only(0);
    Wide denominator = 1;
    while (const Term* found = FindQuotientTerm(sum.terms())) {
      const Term term = *found;
      const DimOperands& operands = term.factors[0]->operands;
      const std::int64_t divisor = operands[1].offset();
      denominator *= divisor;
      if (!FitsInt64(denominator)) return {};
      sum = sum.Add(Polynomial(term), -1).Scaled(divisor).Add(operands[0], term.coefficient);
      remainders = (remainders * IntRange::Only(divisor)) +
                   (IntRange::Between(1 - divisor, 0) * IntRange::Only(term.coefficient));
    }
    if (!sum.valid()) return {};
    const IntRange scaled = OfTerms(sum.terms()) + remainders;
    return IntRange::Between(
        scaled.has_low() ? CeilQuotient(scaled.low, denominator) : kNoLowerEnd,
        scaled.has_high() ? FloorQuotient(scaled.high, denominator) : kNoUpperEnd);
  }

  IntRange OfAtom(const Atom& atom) {
    if (atom.kind == AtomKind::kSymbol) return OfSymbol(atom);
    IntRange range = OfDim(atom.operands[0]);
    for (const Dim operand : std::span(atom.operands).subspan(1)) {
      range = CombineOperandRanges(atom.kind, range, OfDim(operand));
    }
    return range;
  }

  IntRange OfSymbol(const Atom& atom) {
    DimArena& arena = ArenaOf(atom);
    const Symbol& symbol = arena.symbol(atom.id);
    const IntRange declared = {.low = OfLink(symbol.min).low, .high = OfLink(symbol.max).high};
    return Intersect(declared, OfLink(arena.knowledge().DefinitionOf(atom.id).value));
  }

  IntRange OfLink(Dim dim) {
    if (dim.node() != nullptr && links_ == kMaxBoundLinks) return {};
    ++links_;
    const IntRange range = OfDim(dim);
    --links_;
    return range;
  }

  int links_ = 0;
};

Residue ResidueOfAtom(const Atom& atom) {
  if (atom.kind == AtomKind::kSymbol) return {};
  Residue residue = ResidueOf(atom.operands[0]);
  if (atom.kind == AtomKind::kQuotient) {
    const std::optional<std::int64_t> divisor = atom.constant_divisor();
    if (!divisor || !residue.Modulo(*divisor)) return {};
    return Residue::Of(residue.modulus / *divisor, FloorQuotient(residue.remainder, *divisor));
  }
  for (const Dim operand : std::span(atom.operands).subspan(1)) {
    residue = Hull(residue, ResidueOf(operand));
  }
  return residue;
}

Residue ResidueOfPrimitive(const DimNode& node) {
  const Residue learned = node.arena->knowledge().About(&node).residue;
  if (const Atom* atom = node.atom()) return Intersect(learned, ResidueOfAtom(*atom));
  Residue sum = Residue::Only(0);
  for (const Term& term : node.terms) {
    Residue product = Residue::Only(term.coefficient);
    for (const Atom* atom : term.factors) product = product * ResidueOfPrimitive(*atom->node);
    sum = sum + product;
  }
  return Intersect(learned, sum);
}

}  // namespace

IntRange RangeOf(Dim dim) { return RangeFinder().OfDim(dim); }
IntRange RangeOf(const Monomial& monomial) { return RangeFinder().OfMonomial(monomial); }

Residue ResidueOf(Dim dim) {
  if (!dim.known()) return {};
  const Residue offset = Residue::Only(dim.offset());
  const DimNode* node = dim.node();
  if (node == nullptr) return offset;
  return (ResidueOfPrimitive(*node->primitive) * Residue::Only(node->scale)) + offset;
}

std::optional<std::int64_t> KnownRemainder(const Atom& atom) {
  const std::optional<std::int64_t> divisor = atom.constant_divisor();
  if (!divisor || !ArenaOf(atom).knowledge().knows_divisibility()) return std::nullopt;
  return ResidueOf(atom.operands[0]).Modulo(*divisor);
}

Interval Bounds(Dim dim) {
  dim = Simplify(dim);
  if (dim.node() == nullptr) return {.min = dim.constant(), .max = dim.constant()};
  const IntRange range = RangeOf(dim);
  return {.min = range.has_low() ? std::optional(range.low) : std::nullopt,
          .max = range.has_high() ? std::optional(range.high) : std::nullopt};
}

}  // namespace bbc::core
