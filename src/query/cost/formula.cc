#include "query/cost/formula.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/checked.h"

namespace bbc::core {
namespace {

// In parentheses, unless it is a product already.
std::string AsFactor(Dim dim) {
  std::string text = ToString(dim);
  int depth = 0;
  for (const char each : text) {
    if (each == '(') ++depth;
    if (each == ')') --depth;
    if (depth == 0 && std::string_view("+-/%").find(each) != std::string_view::npos) {
      return "(" + text + ")";
    }
  }
  return text;
}

// `text`, or the dim's own spelling if that is shorter without a subtraction more.
std::string Plainer(std::string text, Dim dim) {
  std::string own = ToString(dim);
  const bool is_plainer = dim.known() && own.size() <= text.size() &&
                          std::ranges::count(own, '-') <= std::ranges::count(text, '-');
  return is_plainer ? own : text;
}

struct SpelledTerm {
  std::size_t degree = 0;
  std::string text;
  Dim value;  // Unknown past the cap on a Dim's size.
};

SpelledTerm SpellTerm(const Dims& factors, std::int64_t coefficient) {
  std::vector<std::string> words;
  std::ranges::transform(factors, std::back_inserter(words), AsFactor);
  std::ranges::sort(words, {}, [](const std::string& word) {
    return std::pair<bool, std::string_view>(word.starts_with('('), word);
  });
  if (coefficient != 1 || words.empty()) words.insert(words.begin(), std::to_string(coefficient));
  SpelledTerm term{factors.size(), absl::StrJoin(words, "*"), Product(factors) * coefficient};
  term.text = Plainer(std::move(term.text), term.value);
  return term;
}

}  // namespace

void ProductSum::Add(std::int64_t times, std::span<const Dim> factors) {
  Ints constants = {times};
  Dims open;
  for (const Dim factor : factors) {
    if (const std::optional<std::int64_t> constant = factor.constant()) {
      constants.push_back(*constant);
    } else {
      open.push_back(factor);
    }
  }
  const std::optional<std::int64_t> coefficient = CheckedProduct(constants);
  if (coefficient == 0) return;
  // Any fixed order serves, since Text has its own.
  std::ranges::sort(open, {}, [](Dim dim) {
    return std::pair(std::bit_cast<std::uintptr_t>(dim.node()), dim.offset());
  });
  std::int64_t& sum = terms_[open];
  const std::optional<std::int64_t> added =
      coefficient ? CheckedAdd(sum, *coefficient) : coefficient;
  overflowed_ |= !added;
  sum = added.value_or(0);
}

std::string ProductSum::Text() const {
  if (overflowed_) return "?";
  std::vector<SpelledTerm> terms;
  terms.reserve(terms_.size());
  for (const auto& [factors, coefficient] : terms_)
    terms.push_back(SpellTerm(factors, coefficient));
  std::ranges::sort(terms, [](const SpelledTerm& a, const SpelledTerm& b) {
    return std::tie(b.degree, a.text) < std::tie(a.degree, b.text);
  });
  Dim whole = 0;
  std::string text;
  for (const SpelledTerm& term : terms) {
    whole = whole + term.value;
    text += (text.empty() ? "" : " + ") + term.text;
  }
  return terms.empty() ? "0" : Plainer(std::move(text), whole);
}

std::optional<std::int64_t> ProductSum::Total(
    absl::FunctionRef<std::optional<std::int64_t>(Dim)> size_of) const {
  std::optional<std::int64_t> total = 0;
  for (const auto& [factors, coefficient] : terms_) {
    Ints sizes = {coefficient};
    for (const Dim factor : factors) {
      const std::optional<std::int64_t> size = size_of(factor);
      if (!size || *size < 0) return std::nullopt;
      sizes.push_back(*size);
    }
    const std::optional<std::int64_t> product = CheckedProduct(sizes);
    total = product ? CheckedAdd(*total, *product) : product;
    if (!total) return std::nullopt;
  }
  return overflowed_ ? std::nullopt : total;
}

}  // namespace bbc::core
