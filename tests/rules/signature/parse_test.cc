#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "gmock/gmock.h"
#include "rules/signature/signature.h"

namespace bbc::core {
namespace {

class SignatureParsing : public ::testing::Test {
 protected:
  std::variant<Signature, SignatureMistake> Parse(std::string_view text) const {
    return ParseSignature(text, {}, lattice_);
  }

  std::string Reprinted(std::string_view text) const {
    const auto parsed = Parse(text);
    const auto* signature = std::get_if<Signature>(&parsed);
    return signature != nullptr ? ToString(*signature, lattice_)
                                : std::get<SignatureMistake>(parsed).message;
  }

  // `marked` has a `^` before the byte at fault.
  void ExpectMistake(std::string marked, std::string_view words) const {
    const std::size_t offset = marked.find('^');
    const auto parsed = Parse(marked.erase(offset, 1));
    const auto* mistake = std::get_if<SignatureMistake>(&parsed);
    ASSERT_NE(mistake, nullptr) << marked;
    EXPECT_EQ(mistake->offset, offset) << marked;
    EXPECT_THAT(mistake->message + "; " + mistake->help, ::testing::HasSubstr(words));
  }

  const Lattice& lattice() const { return lattice_; }

 private:
  Lattice lattice_;
};

// Writes valid signatures, with every operation in parentheses.
class SignatureGenerator {
 public:
  std::size_t Below(std::size_t limit) { return random_() % limit; }

  std::string Next() {
    const std::string inputs = Ports(false);
    return fmt::format("(T[a, ..., b], {}) -> ({})", inputs, Ports(true));
  }

  std::string Size(int depth) {
    if (depth == 0 || Below(3) == 0) return OneOf({"a", "b", "7", "_", "@k", "@g=2", "$0"});
    const std::string left = Size(depth - 1);
    const std::string right = Size(depth - 1);
    if (Below(4) == 0) {
      return fmt::format("{}({}, {})", OneOf({"min", "max", "broadcast"}), left, right);
    }
    return fmt::format("({} {} {})", left, OneOf({"+", "-", "*", "//", "%"}), right);
  }

 private:
  std::string OneOf(const std::vector<std::string>& choices) {
    return choices[Below(choices.size())];
  }

  std::string Ports(bool output) {
    std::vector<std::string> ports(Below(4));
    for (std::string& port : ports) {
      port = OneOf({"T", "U", "f16", "tensor", "tensor.i64"});
      std::vector<std::string> dims(Below(4));
      for (std::string& dim : dims) dim = Size(3);
      if (Below(2) == 0) dims.push_back(output ? OneOf({"...", "$0...", "@k..."}) : "...");
      if (Below(4) != 0) port += fmt::format("[{}]", fmt::join(dims, ","));
      port += &port == &ports.back() ? OneOf({"", "?", "*", "+"}) : OneOf({"", "?"});
    }
    return fmt::to_string(fmt::join(ports, " , "));
  }

  std::mt19937 random_{11};
};

// Terms are stored in postfix order, so equal lists are equal trees.
std::vector<std::string> PostfixOf(const Signature& signature) {
  std::vector<std::string> terms;
  for (const SizeTerm& term : signature.terms) {
    terms.push_back(
        fmt::format("{} {} {}", static_cast<int>(term.kind), term.index, term.number.value_or(-1)));
  }
  return terms;
}

TEST_F(SignatureParsing, PrintsAPlainForm) {
  EXPECT_EQ(Reprinted(" ( T [...,k] ,f32[ k,n ]?,)->( T[...,( 2 * n )+1] )"),
            "(T[..., k], tensor.f32[k, n]?) -> T[..., 2*n + 1]");
  EXPECT_EQ(Reprinted("(T[a, b]) -> T[(a-b)-(a-b), a*(b//2), (a+b)*@k=1]"),
            "(T[a, b]) -> T[a - b - (a - b), a*(b//2), (a + b)*@k=1]");
  EXPECT_EQ(Reprinted("() -> ()"), "() -> ()");
}

TEST_F(SignatureParsing, PointsAtAMistake) {
  ExpectMistake("^T -> T", "expected `(`");
  ExpectMistake("(T[n]) ^=> T[n]", "expected `->`");
  ExpectMistake("(T[n^) -> T[n]", "expected `,` or `]`");
  ExpectMistake("(T[n]) -> T[n^", "found the end");
  ExpectMistake("(T[n]) -> T[^m]", "no input has a dim `m`");
  ExpectMistake("(T[n]) -> T[^...]", "no input has `...`");
  ExpectMistake("(T[..., ^...]) -> T", "only one `...`");
  ExpectMistake("(T[n]) -> T[n^/2]", "write `//`");
  ExpectMistake("(T[n]) -> T[^ceil(n)]", "no function `ceil`");
  ExpectMistake("(^tensr.f32) -> T", "did you mean `tensor.f32`?");
  ExpectMistake("(^F32) -> T", "did you mean `tensor.f32`?");
  ExpectMistake("(T[cols]) -> T[^colls]", "did you mean `cols`?");
  ExpectMistake("(T[n]) -> T[2^n]", "`2*n`");
  ExpectMistake("(T+, ^T) -> T", "only the last port");
  ExpectMistake("(T) -> T[^$1]", "has 1 input");
  ExpectMistake("(T[$0^...]) -> T", "only an output's");
  ExpectMistake("(T) -> T^, T", "go in parentheses");
  ExpectMistake("(T[^99999999999999999999]) -> T", "64 bits");
}

TEST_F(SignatureParsing, RefusesWhatIsPastItsLimits) {
  ExpectMistake("(T[" + std::string(kMaxOperandsInDim, '(') + "^" + std::string(999, '('),
                "more than 64 operands");
  ExpectMistake("^" + std::string(kMaxSignatureBytes + 1, '('), "longer than");
}

TEST_F(SignatureParsing, ReportsABoundThatNoVariableUses) {
  const TypeBounds where = {{"t", {"tensor.f32"}}};
  const std::vector<SignatureText> entries = {{.signature = "(T) -> T"},
                                              {.signature = "(T) -> T", .where = &where}};
  std::vector<SignatureMistake> mistakes;
  EXPECT_TRUE(SignaturePatch(entries, lattice(), mistakes)(nullptr));
  ASSERT_EQ(mistakes.size(), 1);
  EXPECT_EQ(mistakes[0].entry, 1);
  EXPECT_EQ(mistakes[0].help, "did you mean `T`?");
}

TEST_F(SignatureParsing, AMistakeInABuiltinRuleThrows) {
  EXPECT_THROW(SignatureRule({"(T[n]) -> T[m]"}), std::invalid_argument);
}

TEST_F(SignatureParsing, PrintingKeepsTheTree) {
  SignatureGenerator generator;
  for (int round = 0; round < 300; ++round) {
    const std::string text = generator.Next();
    const auto first = Parse(text);
    ASSERT_TRUE(std::holds_alternative<Signature>(first)) << text;
    const std::string printed = Reprinted(text);
    ASSERT_EQ(Reprinted(printed), printed) << text;
    EXPECT_EQ(PostfixOf(std::get<Signature>(Parse(printed))), PostfixOf(std::get<Signature>(first)))
        << text;
  }
}

TEST_F(SignatureParsing, AnyBytesGiveASignatureOrAPlacedMistake) {
  SignatureGenerator generator;
  for (int round = 0; round < 1000; ++round) {
    std::string text = generator.Next();
    for (int edits = round % 10 == 0 ? 200 : 1; edits > 0; --edits) {
      const char byte = round % 2 == 0 ? static_cast<char>(generator.Below(256))
                                       : text[generator.Below(text.size())];
      const std::size_t at = generator.Below(text.size());
      text.replace(at, generator.Below(3), 1, byte);
    }
    const auto parsed = Parse(text);
    if (const auto* mistake = std::get_if<SignatureMistake>(&parsed)) {
      EXPECT_LE(mistake->offset, text.size()) << text;
      EXPECT_NE(mistake->help, "") << text;
    } else {
      EXPECT_EQ(Reprinted(Reprinted(text)), Reprinted(text)) << text;
    }
  }
}

}  // namespace
}  // namespace bbc::core
