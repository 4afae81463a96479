#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "dims/dim.h"
#include "dims/env.h"
#include "dims/expr/integers.h"

// The interned form of dims and conditions. Equal expressions share one node.
namespace bbc::core {

// Past these an expression is unknown. They also bound every recursion over one.
inline constexpr int kMaxDimSize = 128;
inline constexpr int kMaxDimDepth = 12;
inline constexpr int kMaxCondSize = 1024;
inline constexpr int kMaxCondDepth = 24;

// Periods stop growing here, which is far more than can be examined residue by residue.
inline constexpr std::int64_t kLongestPeriod = std::int64_t{1} << 24;

// Names one state of what has been learned. No state has epoch 0.
using Epoch = std::uint64_t;

// A result that holds as long as nothing is learned or forgotten.
template <typename T>
struct Cached {
  Epoch epoch = 0;
  T value = {};
};

struct Atom;

// What an expression holds, gathered when it is interned.
struct Outline {
  const Atom* symbol = nullptr;  // One of its symbols.
  std::int64_t period = 1;       // A step by which all divisions by constants move evenly.
  int size = 0;                  // Atoms and comparisons, as written out.
  int depth = 0;
  DimStage stage = DimStage::kConstant;
  bool several_symbols = false;
  bool nonlinear = false;  // It multiplies atoms.
  bool partial = false;    // It divides by something that is not a constant.
  bool broadcasts = false;
  bool tangled = false;  // It broadcasts so many sizes at once that no proof by cases would end.

  void Include(const Outline& part);
  const Atom* sole_symbol() const { return several_symbols ? nullptr : symbol; }
};

enum class AtomKind : std::uint8_t { kSymbol, kQuotient, kMin, kMax, kBroadcast };

constexpr AtomKind DualExtremum(AtomKind kind) {
  return kind == AtomKind::kMin ? AtomKind::kMax : AtomKind::kMin;
}

using DimOperands = absl::InlinedVector<Dim, 2>;

// What polynomials are made of.
struct Atom {
  AtomKind kind = AtomKind::kSymbol;
  SymbolId id;           // Of a symbol.
  DimOperands operands;  // Dividend and divisor; of other kinds, two or more in order.

  const DimNode* node = nullptr;  // The polynomial that is just this atom.
  Outline outline;

  Dim dim() const { return {node, 0}; }
  bool is_extremum() const { return kind == AtomKind::kMin || kind == AtomKind::kMax; }
  // At least 2, if this is a quotient by a constant.
  std::optional<std::int64_t> constant_divisor() const {
    return kind == AtomKind::kQuotient ? operands[1].constant() : std::nullopt;
  }

  bool operator==(const Atom& other) const {
    return kind == other.kind && id == other.id && operands == other.operands;
  }
  template <typename H>
  friend H AbslHashValue(H state, const Atom& atom) {
    return H::combine(std::move(state), atom.kind, atom.id, atom.operands);
  }
};

// A product of atoms, in order, with repeats.
using Monomial = absl::InlinedVector<const Atom*, 2>;

struct Term {
  std::int64_t coefficient = 0;
  Monomial factors;

  const Atom* sole_factor() const { return factors.size() == 1 ? factors[0] : nullptr; }

  bool operator==(const Term&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Term& term) {
    return H::combine(std::move(state), term.coefficient, term.factors);
  }
};

// A polynomial without a constant term.
struct DimNode {
  absl::InlinedVector<Term, 1> terms;  // In order; at least one.

  DimArena* arena = nullptr;
  Outline outline;
  // This is `scale * primitive`, whose coefficients are coprime and start with a positive one.
  const DimNode* primitive = nullptr;
  std::int64_t scale = 1;

  mutable Cached<Dim> simplified;
  mutable Cached<IntRange> range;

  // The atom, if this is nothing more.
  const Atom* atom() const {
    return terms.size() == 1 && scale == 1 ? terms[0].sole_factor() : nullptr;
  }
  bool is_symbol() const { return outline.size == 1 && scale == 1; }

  bool operator==(const DimNode& other) const { return terms == other.terms; }
  template <typename H>
  friend H AbslHashValue(H state, const DimNode& node) {
    return H::combine(std::move(state), node.terms);
  }
};

enum class CondKind : std::uint8_t { kEq, kNe, kLe, kGe, kAnd, kOr };

using CondParts = absl::InlinedVector<const CondNode*, 3>;

// A primitive polynomial compared with a number, or a junction of other conditions.
struct CondNode {
  CondKind kind = CondKind::kEq;
  const DimNode* left = nullptr;
  std::int64_t right = 0;
  CondParts parts;  // Two or more, in order, none of the same kind as this.

  DimArena* arena = nullptr;
  Outline outline;

  mutable Cached<Cond> simplified;
  mutable Cached<Truth> decided;

  bool is_comparison() const { return left != nullptr; }
  Dim left_dim() const { return {left, 0}; }

  bool operator==(const CondNode& other) const {
    return kind == other.kind && left == other.left && right == other.right && parts == other.parts;
  }
  template <typename H>
  friend H AbslHashValue(H state, const CondNode& node) {
    return H::combine(std::move(state), node.kind, node.left, node.right, node.parts);
  }
};

// Whether `left` and `right` are related as the comparison `kind` says.
bool Satisfies(CondKind kind, Wide left, Wide right);
// The comparison that holds with its sides swapped.
CondKind Mirrored(CondKind kind);

// Total orders that depend on structure and symbol names alone. Expressions are stored and
// printed in them. That of monomials is graded lexicographic, as long division needs.
std::strong_ordering Order(const Atom* a, const Atom* b);
std::strong_ordering Order(const Monomial& a, const Monomial& b);
std::strong_ordering Order(Dim a, Dim b);
std::strong_ordering Order(const CondNode* a, const CondNode* b);

inline constexpr auto kInOrder = [](const auto& a, const auto& b) { return Order(a, b) < 0; };

// Visits every occurrence of an atom, operands before the atom that holds them.
using AtomVisitor = absl::FunctionRef<void(const Atom&)>;
void ForEachAtom(Dim dim, AtomVisitor visit);
void ForEachAtom(const CondNode& condition, AtomVisitor visit);

int SizeOf(Dim dim);
int SizeOf(Cond condition);
// Whether `dim` has terms, and all of them have negative coefficients.
bool IsNegated(Dim dim);

}  // namespace bbc::core
