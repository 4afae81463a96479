// Printing reads expressions and interns nothing, so any thread may do it.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dims/dim.h"
#include "dims/expr/arena.h"
#include "dims/expr/node.h"
#include "dims/expr/polynomial.h"

namespace bbc::core {
namespace {

// How tightly a piece of text holds together, loosest first.
enum class Binds : std::uint8_t { kSum, kQuotient, kProduct, kPrimary };

struct Phrase {
  std::string text;
  Binds binds = Binds::kPrimary;

  std::string AtLeast(Binds needed) const {
    return binds >= needed ? text : absl::StrCat("(", text, ")");
  }
};

struct Summand {
  std::int64_t coefficient = 1;
  Phrase phrase;
  int weight = 1;  // Roughly how much there is to read.
};

struct WrittenSum {
  std::vector<Summand> summands;
  Wide constant = 0;
};

Phrase PhraseOf(const Polynomial& polynomial);

std::string MagnitudeText(Wide value) {
  return absl::StrCat(static_cast<std::uint64_t>(Magnitude(value)));
}

Phrase DivisionPhrase(const Polynomial& dividend, std::string_view sign, Dim divisor) {
  return {absl::StrCat(PhraseOf(dividend).AtLeast(Binds::kQuotient), sign,
                       PhraseOf(Polynomial(divisor)).AtLeast(Binds::kPrimary)),
          Binds::kQuotient};
}

Phrase ExtremumPhrase(bool is_min, std::span<const Polynomial> operands) {
  std::string text = is_min ? "min(" : "max(";
  for (const Polynomial& operand : operands) {
    absl::StrAppend(&text, &operand == operands.data() ? "" : ", ", PhraseOf(operand).text);
  }
  return {text + ")"};
}

Phrase AtomPhrase(const Atom& atom) {
  if (atom.kind == AtomKind::kSymbol) return {NameOf(atom)};
  const std::vector<Polynomial> operands(atom.operands.begin(), atom.operands.end());
  if (atom.kind == AtomKind::kQuotient) return DivisionPhrase(operands[0], "//", atom.operands[1]);
  if (atom.is_extremum()) return ExtremumPhrase(atom.kind == AtomKind::kMin, operands);
  std::string text = PhraseOf(operands[0]).text;
  for (const Polynomial& operand : std::span(operands).subspan(1)) {
    text = absl::StrCat("broadcast(", text, ", ", PhraseOf(operand).text, ")");
  }
  return {text};
}

Summand TermSummand(const Term& term) {
  Summand summand = {.coefficient = term.coefficient, .weight = 0};
  for (const Atom* atom : term.factors) summand.weight += atom->outline.size;
  if (const Atom* atom = term.sole_factor()) {
    summand.phrase = AtomPhrase(*atom);
    return summand;
  }
  summand.phrase.binds = Binds::kProduct;
  for (const Atom* atom : term.factors) {
    absl::StrAppend(&summand.phrase.text, summand.phrase.text.empty() ? "" : "*",
                    AtomPhrase(*atom).AtLeast(Binds::kPrimary));
  }
  return summand;
}

// Takes a multiple of `dividend - divisor*quotient` out of the sum, if all its terms are there.
std::optional<Summand> TakeRemainder(Polynomial& sum, const Polynomial& dividend, Dim divisor,
                                     const Atom& quotient) {
  const Polynomial remainder =
      Polynomial(dividend).Add(Polynomial(divisor) * Polynomial(quotient.dim()), -1);
  const std::span<const Term> terms = remainder.variable_terms();
  if (terms.empty()) return std::nullopt;
  const std::int64_t times = sum.CoefficientOf(terms[0].factors) / terms[0].coefficient;
  Polynomial rest = Polynomial(sum).Add(remainder, -times);
  if (!rest.valid() || rest.variable_terms().size() + terms.size() != sum.variable_terms().size()) {
    return std::nullopt;
  }
  // A lone term is a product that only resembles a remainder: `n*(8//n)`.
  if (terms.size() == 1 && rest.constant_term() != 0 && times < 0) return std::nullopt;
  sum = std::move(rest);
  return Summand{times, DivisionPhrase(dividend, " % ", divisor), quotient.outline.size};
}

// `x//4 % 2` is stored as `x//4 - 2*(x//8)`.
std::optional<Summand> TakeNestedRemainder(Polynomial& sum, const Atom& inner, const Atom& outer) {
  const std::int64_t small = inner.constant_divisor().value_or(0);
  const std::int64_t large = outer.constant_divisor().value_or(0);
  if (small == 0 || large <= small || large % small != 0) return std::nullopt;
  const std::int64_t shift = outer.operands[0].offset() - inner.operands[0].offset();
  if (inner.operands[0].node() != outer.operands[0].node() || shift % small != 0) {
    return std::nullopt;
  }
  return TakeRemainder(sum, Polynomial(inner.dim() + (shift / small)), large / small, outer);
}

std::optional<Summand> TakeAnyRemainder(Polynomial& sum) {
  std::vector<const Atom*> quotients;
  for (const Term& term : sum.terms()) {
    std::ranges::copy_if(term.factors, std::back_inserter(quotients),
                         [](const Atom* atom) { return atom->kind == AtomKind::kQuotient; });
  }
  for (const Atom* outer : quotients) {
    const DimOperands& operands = outer->operands;
    if (auto taken = TakeRemainder(sum, Polynomial(operands[0]), operands[1], *outer)) return taken;
    for (const Atom* inner : quotients) {
      if (auto taken = TakeNestedRemainder(sum, *inner, *outer)) return taken;
    }
  }
  return std::nullopt;
}

WrittenSum WriteSum(Polynomial polynomial) {
  std::vector<Summand> remainders;
  while (std::optional<Summand> taken = TakeAnyRemainder(polynomial)) {
    remainders.push_back(*std::move(taken));
  }
  WrittenSum sum = {.constant = polynomial.constant_term()};
  for (const Term& term : polynomial.variable_terms()) sum.summands.push_back(TermSummand(term));
  std::ranges::move(remainders, std::back_inserter(sum.summands));
  return sum;
}

// What is added comes before what is subtracted.
Phrase SumPhrase(WrittenSum sum) {
  std::ranges::stable_partition(sum.summands, [](const Summand& s) { return s.coefficient > 0; });
  if (sum.constant != 0 || sum.summands.empty()) {
    const bool leads = sum.constant > 0 && !sum.summands.empty() && sum.summands[0].coefficient < 0;
    sum.summands.insert(leads ? sum.summands.begin() : sum.summands.end(),
                        {sum.constant < 0 ? -1 : 1, {MagnitudeText(sum.constant)}});
  }
  if (sum.summands.size() == 1 && sum.summands[0].coefficient == 1) return sum.summands[0].phrase;
  std::string text;
  for (const auto& [coefficient, phrase, weight] : sum.summands) {
    const bool first = text.empty();
    if (coefficient < 0) text += first ? "-" : " - ";
    if (coefficient > 0 && !first) text += " + ";
    const bool scaled = Magnitude(coefficient) != 1;
    if (scaled) absl::StrAppend(&text, MagnitudeText(coefficient), "*");
    text +=
        phrase.AtLeast(scaled || (first && coefficient < 0) ? Binds::kProduct : Binds::kQuotient);
  }
  const bool single = sum.summands.size() == 1 && sum.summands[0].coefficient > 0;
  return {text, single ? Binds::kProduct : Binds::kSum};
}

// `(x + 1)//2 - 1` reads better as `(x - 1)//2`.
std::optional<Phrase> FoldIntoQuotient(const Polynomial& sum) {
  if (sum.terms().size() != 2 || sum.constant_term() >= 0) return std::nullopt;
  const Term& term = sum.terms()[0];
  const Atom* atom = term.sole_factor();
  if (atom == nullptr || term.coefficient != 1 || !atom->constant_divisor() ||
      atom->operands[0].offset() == 0) {
    return std::nullopt;
  }
  const Polynomial dividend =
      Polynomial(atom->operands[0]).Add(atom->operands[1], sum.constant_term());
  if (!dividend.valid()) return std::nullopt;
  return DivisionPhrase(dividend, "//", atom->operands[1]);
}

// `x - min(x, 2)` and `max(x, 2) - 2` read better as `max(x - 2, 0)`.
std::optional<Phrase> FoldIntoExtremum(const Polynomial& sum, const Term& term) {
  const Atom* atom = term.sole_factor();
  if (atom == nullptr || !atom->is_extremum() || Magnitude(term.coefficient) != 1) {
    return std::nullopt;
  }
  const Polynomial rest = Polynomial(sum).Add(Polynomial(term), -1);
  std::vector<Polynomial> operands;
  std::size_t before = rest.terms().size();
  std::size_t after = 0;
  for (const Dim operand : atom->operands) {
    before += Polynomial(operand).terms().size();
    after += operands.emplace_back(Polynomial(rest).Add(operand, term.coefficient)).terms().size();
  }
  if (rest.is_zero() || after >= before || !std::ranges::all_of(operands, &Polynomial::valid)) {
    return std::nullopt;
  }
  std::ranges::stable_partition(operands,
                                [](const Polynomial& p) { return !p.variable_terms().empty(); });
  return ExtremumPhrase((atom->kind == AtomKind::kMin) == (term.coefficient > 0), operands);
}

// A product of sums stays one: `16*(H - 2)*(W - 2)`.
std::optional<Phrase> FactoredPhrase(const Polynomial& polynomial) {
  if (polynomial.terms().size() < 2) return std::nullopt;
  std::vector<Polynomial> factors = {polynomial.Primitive()};
  for (std::size_t i = 0; i < factors.size(); ++i) {
    while (auto split = factors[i].Factor()) {
      factors[i] = std::move(split->first);
      factors.push_back(std::move(split->second));
    }
  }
  if (factors.size() == 1) return std::nullopt;
  std::ranges::stable_sort(factors, kInOrder,
                           [](const Polynomial& factor) { return factor.terms()[0].factors; });
  std::ranges::stable_partition(factors, [](const Polynomial& factor) {
    return factor.terms().size() == 1 && factor.terms()[0].factors[0]->id;
  });
  std::string text = polynomial.Content() == 1 ? "" : absl::StrCat(polynomial.Content());
  for (const Polynomial& factor : factors) {
    absl::StrAppend(&text, text.empty() ? "" : "*", PhraseOf(factor).AtLeast(Binds::kProduct));
  }
  return Phrase{text, Binds::kProduct};
}

struct ShiftedProduct {
  Phrase product;
  std::int64_t shift = 0;
};

// A product of sums but for a number: `(H - 2)*(W - 2) + 1`.
std::optional<ShiftedProduct> AsShiftedProduct(const Polynomial& polynomial) {
  if (polynomial.terms().empty() || polynomial.terms()[0].factors.size() < 2) return std::nullopt;
  const Polynomial cofactor =
      polynomial.Collect(polynomial.terms()[0].factors[0]).first.Primitive();
  const std::int64_t shift = polynomial.DivideWithRemainder(cofactor).second.constant_term();
  std::optional<Phrase> product = FactoredPhrase(Polynomial(polynomial).Add(shift, -1));
  if (!product) return std::nullopt;
  return ShiftedProduct{.product = *std::move(product), .shift = shift};
}

Phrase PhraseOf(const Polynomial& polynomial) {
  if (std::optional<Phrase> factored = FactoredPhrase(polynomial)) return *std::move(factored);
  // Two terms are as short written out.
  if (const auto shifted =
          polynomial.variable_terms().size() > 2 ? AsShiftedProduct(polynomial) : std::nullopt) {
    return SumPhrase({.summands = {{.phrase = shifted->product}}, .constant = shifted->shift});
  }
  if (std::optional<Phrase> folded = FoldIntoQuotient(polynomial)) return *std::move(folded);
  for (const Term& term : polynomial.variable_terms()) {
    if (std::optional<Phrase> folded = FoldIntoExtremum(polynomial, term))
      return *std::move(folded);
  }
  return SumPhrase(WriteSum(polynomial));
}

std::string_view ComparisonSign(CondKind kind, bool strict) {
  if (kind == CondKind::kLe) return strict ? " < " : " <= ";
  if (kind == CondKind::kGe) return strict ? " > " : " >= ";
  return kind == CondKind::kEq ? " == " : " != ";
}

// Where the left side is a product of sums but for a number: `(H - 2)*(W - 2) == 25`.
std::optional<std::string> FactoredComparison(const CondNode& comparison) {
  const std::optional<ShiftedProduct> left = AsShiftedProduct(Polynomial(comparison.left_dim()));
  if (!left) return std::nullopt;
  const std::optional<std::int64_t> right = (Dim(comparison.right) - left->shift).constant();
  if (!right) return std::nullopt;
  return absl::StrCat(left->product.text, ComparisonSign(comparison.kind, /*strict=*/false),
                      *right);
}

// Nothing is subtracted but a number, and the shorter side is on the left.
std::string ComparisonText(const CondNode& comparison) {
  if (std::optional<std::string> text = FactoredComparison(comparison)) return *std::move(text);
  WrittenSum sum = WriteSum(Polynomial(comparison.left_dim()));
  WrittenSum left;
  WrittenSum right;
  int balance = 0;
  for (Summand& summand : sum.summands) {
    const bool added = summand.coefficient > 0;
    balance += added ? summand.weight : -summand.weight;
    if (!added) summand.coefficient = -summand.coefficient;
    (added ? left : right).summands.push_back(std::move(summand));
  }
  CondKind kind = comparison.kind;
  Wide constant = comparison.right - sum.constant;
  if (left.summands.empty() || (!right.summands.empty() && balance > 0)) {
    std::swap(left, right);
    kind = Mirrored(kind);
    constant = -constant;
  }
  const bool strict = !right.summands.empty() && ((kind == CondKind::kGe && constant == 1) ||
                                                  (kind == CondKind::kLe && constant == -1));
  right.constant = strict ? 0 : constant;
  return absl::StrCat(SumPhrase(std::move(left)).text, ComparisonSign(kind, strict),
                      SumPhrase(std::move(right)).text);
}

// `9 <= h <= 10`, if the condition is a lower and an upper bound on one formula.
std::optional<std::string> ChainText(const CondNode& junction) {
  if (junction.kind != CondKind::kAnd || junction.parts.size() != 2) return std::nullopt;
  const bool ascends = junction.parts[0]->kind == CondKind::kGe;
  const CondNode& lower = *junction.parts[ascends ? 0 : 1];
  const CondNode& upper = *junction.parts[ascends ? 1 : 0];
  if (lower.kind != CondKind::kGe || upper.kind != CondKind::kLe || lower.left != upper.left) {
    return std::nullopt;
  }
  return absl::StrCat(lower.right, " <= ", ToString(lower.left_dim()), " <= ", upper.right);
}

std::string ConditionText(const CondNode& condition) {
  if (condition.is_comparison()) return ComparisonText(condition);
  if (std::optional<std::string> chain = ChainText(condition)) return *std::move(chain);
  std::string text;
  for (const CondNode* part : condition.parts) {
    if (!text.empty()) text += condition.kind == CondKind::kAnd ? " and " : " or ";
    const std::string inner = ConditionText(*part);
    text += part->is_comparison() || ChainText(*part) ? inner : absl::StrCat("(", inner, ")");
  }
  return text;
}

}  // namespace

std::string ToString(Dim dim) {
  if (!dim.known()) return "?";
  if (dim.node() == nullptr) return absl::StrCat(dim.offset());
  if (dim.node()->is_symbol() && dim.offset() == 0) return NameOf(*dim.node()->atom());
  return PhraseOf(Polynomial(dim)).text;
}

std::string ToString(Cond condition) {
  if (condition.node() != nullptr) return ConditionText(*condition.node());
  if (!condition.known()) return "?";
  return condition.is_true() ? "True" : "False";
}

}  // namespace bbc::core
