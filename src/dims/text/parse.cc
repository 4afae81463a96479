#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "dims/dim.h"
#include "dims/env.h"
#include "dims/simplify/condition.h"
#include "dims/text/names.h"

namespace bbc::core {
namespace {

// Parentheses, calls and signs inside one another; more than any printed expression has.
constexpr int kMaxFormulaNesting = 100;

// Parentheses may hold either, so one grammar reads both.
using Formula = std::variant<Dim, Cond>;

template <typename T>
T FormulaAs(const Formula& formula) {
  const T* value = std::get_if<T>(&formula);
  return value == nullptr ? T() : *value;
}

// Recursive descent with Python's precedence. After a mistake it reads nothing more.
class FormulaParser {
 public:
  FormulaParser(const DimEnv& env, std::string_view text) : env_(env), rest_(text) {}

  template <typename T>
  std::optional<T> ReadAll() {
    const T value = FormulaAs<T>(ReadJunction(CondKind::kOr));
    const bool complete = !failed_ && absl::StripAsciiWhitespace(rest_).empty();
    return complete && value.known() ? std::optional(value) : std::nullopt;
  }

 private:
  Dim Fail() {
    failed_ = true;
    rest_ = {};
    return {};
  }

  template <typename T>
  T Expect(const Formula& formula) {
    if (!std::holds_alternative<T>(formula)) Fail();
    return FormulaAs<T>(formula);
  }

  bool Take(std::string_view sign) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return absl::ConsumePrefix(&rest_, sign);
  }

  std::string_view PeekWord() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return rest_.substr(0, WordLength(rest_));
  }

  bool TakeWord(std::string_view word) { return PeekWord() == word && Take(word); }

  Formula ReadJunction(CondKind kind) {
    const bool is_or = kind == CondKind::kOr;
    const auto read_part = [&] { return is_or ? ReadJunction(CondKind::kAnd) : ReadComparison(); };
    const Formula first = read_part();
    std::vector<Cond> parts;
    while (TakeWord(is_or ? "or" : "and")) parts.push_back(Expect<Cond>(read_part()));
    if (parts.empty()) return first;
    parts.push_back(Expect<Cond>(first));
    return MakeJunction(kind, parts);
  }

  using Comparison = Cond (*)(Dim, Dim);

  Comparison TakeComparison() {
    for (const auto& [sign, compare] :
         {std::pair("==", &Eq), {"!=", &Ne}, {"<=", &Le}, {">=", &Ge}, {"<", &Lt}, {">", &Gt}}) {
      if (Take(sign)) return compare;
    }
    return nullptr;
  }

  Formula ReadComparison() {
    Formula left = ReadSum();
    std::optional<Cond> chain;
    while (const Comparison compare = TakeComparison()) {
      const Formula right = ReadSum();
      const Cond link = compare(Expect<Dim>(left), Expect<Dim>(right));
      chain = chain ? And(*chain, link) : link;
      left = right;
    }
    return chain ? Formula(*chain) : left;
  }

  Formula ReadSum() {
    Formula sum = ReadProduct();
    while (true) {
      if (Take("+")) {
        sum = Expect<Dim>(sum) + Expect<Dim>(ReadProduct());
      } else if (Take("-")) {
        sum = Expect<Dim>(sum) - Expect<Dim>(ReadProduct());
      } else {
        return sum;
      }
    }
  }

  Formula ReadProduct() {
    Formula product = ReadSigned();
    while (true) {
      if (Take("*")) {
        product = Expect<Dim>(product) * Expect<Dim>(ReadSigned());
      } else if (Take("//")) {
        product = FloorDiv(Expect<Dim>(product), Expect<Dim>(ReadSigned()));
      } else if (Take("%")) {
        product = Mod(Expect<Dim>(product), Expect<Dim>(ReadSigned()));
      } else {
        return product;
      }
    }
  }

  Formula ReadSigned() {
    if (nesting_ == kMaxFormulaNesting) return Fail();
    ++nesting_;
    Formula value;
    if (const std::optional<std::int64_t> number = TakeNumber()) {
      value = Dim(*number);
    } else {
      value = Take("-") ? -Expect<Dim>(ReadSigned()) : ReadPrimary();
    }
    --nesting_;
    return value;
  }

  // With its sign, since the least int64 has no positive twin.
  std::optional<std::int64_t> TakeNumber() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return number;
  }

  Formula ReadPrimary() {
    if (Take("(")) {
      const Formula inner = ReadJunction(CondKind::kOr);
      return Take(")") ? inner : Fail();
    }
    if (TakeWord("True")) return Cond(true);
    if (TakeWord("False")) return Cond(false);
    if (TakeWord("min")) return ReadArguments(Min);
    if (TakeWord("max")) return ReadArguments(Max);
    if (TakeWord("broadcast")) return ReadArguments(Broadcast);
    const std::string_view name = PeekWord();
    const SymbolId id = env_.FindSymbol(name);
    return id && Take(name) ? env_.SymbolDim(id) : Fail();
  }

  Dim ReadArguments(Dim (*apply)(Dim, Dim)) {
    if (!Take("(")) return Fail();
    Dim result = Expect<Dim>(ReadSum());
    if (!Take(",")) return Fail();
    do {
      result = apply(result, Expect<Dim>(ReadSum()));
    } while (Take(","));
    return Take(")") ? result : Fail();
  }

  const DimEnv& env_;
  std::string_view rest_;
  int nesting_ = 0;
  bool failed_ = false;
};

}  // namespace

// NOLINTBEGIN(readability-make-member-function-const): parsing interns what it reads.
std::optional<Dim> DimEnv::ParseDim(std::string_view text) {
  return FormulaParser(*this, text).ReadAll<Dim>();
}

std::optional<Cond> DimEnv::ParseCond(std::string_view text) {
  return FormulaParser(*this, text).ReadAll<Cond>();
}
// NOLINTEND(readability-make-member-function-const)

}  // namespace bbc::core
