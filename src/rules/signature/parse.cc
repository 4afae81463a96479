#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/text.h"
#include "fmt/format.h"
#include "rules/signature/signature.h"

namespace bbc::core {
namespace {

constexpr std::string_view kSignatureExample =
    "a signature reads like `(T[..., k], T[k, n]) -> T[..., n]`";
constexpr std::string_view kDimExample =
    "a dim is a number, a name, `_`, `@attribute`, `$0`, or arithmetic on them with + - * // %";

bool IsDimNameChar(char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool IsTypeNameChar(char c) {
  return !absl::ascii_isspace(c) && !absl::StrContains("[](){}<>,?*+", c);
}

TypeId FindTypeOrShortName(const Lattice& lattice, std::string_view name) {
  const TypeId type = lattice.Find(name);
  return type ? type : lattice.Find(fmt::format("tensor.{}", name));
}

int IndexOfName(std::vector<std::string>& names, std::string_view name) {
  const auto index = std::ranges::find(names, name) - names.begin();
  if (std::cmp_equal(index, names.size())) names.emplace_back(name);
  return static_cast<int>(index);
}

// Throws SignatureMistake.
class SignatureParser {
 public:
  SignatureParser(std::string_view text, const TypeBounds& where, const Lattice& lattice)
      : text_(text), where_(where), lattice_(lattice) {}

  Signature Parse() && {
    if (text_.size() > kMaxSignatureBytes) {
      Refuse(0, fmt::format("this signature is longer than {} bytes", kMaxSignatureBytes),
             "use shorter names, and `+` for a port that repeats");
    }
    Expect("(", "`(`");
    result_.inputs = PortList();
    Expect("->", "`->`");
    in_outputs_ = true;
    result_.outputs = Accept("(") ? PortList() : std::vector{OnePort()};
    if (Here() < text_.size()) {
      Unexpected("the end of the signature",
                 "several outputs go in parentheses: `-> (T[n], T[m])`");
    }
    CheckOperandIndices();
    return std::move(result_);
  }

 private:
  using Kind = SizeTerm::Kind;

  [[noreturn]] static void Refuse(std::size_t offset, std::string message, std::string_view help) {
    throw SignatureMistake{
        .offset = offset, .message = std::move(message), .help = std::string(help)};
  }

  [[noreturn]] void Unexpected(std::string_view expected, std::string_view help) {
    const std::size_t offset = Here();
    std::string found = "the end";
    if (offset < text_.size()) {
      found = absl::ascii_isgraph(text_[offset]) ? fmt::format("`{}`", text_[offset])
                                                 : "a character that is not ASCII text";
    }
    Refuse(offset, fmt::format("expected {}, but found {}", expected, found), help);
  }

  // Where the next token starts.
  std::size_t Here() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
    return at_;
  }

  bool Sees(std::string_view token) { return text_.substr(Here()).starts_with(token); }

  bool Accept(std::string_view token) {
    if (!Sees(token)) return false;
    at_ += token.size();
    return true;
  }

  void Expect(std::string_view token, std::string_view expected,
              std::string_view help = kSignatureExample) {
    if (!Accept(token)) Unexpected(expected, help);
  }

  std::string_view Word(bool (*belongs)(char)) {
    const std::size_t start = Here();
    while (at_ < text_.size() && belongs(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  std::int64_t Number() {
    const std::size_t start = Here();
    const std::string_view digits = Word([](char c) { return absl::ascii_isdigit(c); });
    if (digits.empty()) Unexpected("a number", kDimExample);
    std::int64_t number = 0;
    if (!absl::SimpleAtoi(digits, &number)) {
      Refuse(start, "this number does not fit in 64 bits", "write a smaller one");
    }
    return number;
  }

  // After the opening parenthesis.
  std::vector<PortPattern> PortList() {
    std::vector<PortPattern> ports;
    while (!Accept(")")) {
      if (!ports.empty() && ports.back().variadic) {
        Refuse(Here(), "nothing can follow a port that repeats",
               "only the last port may have `*` or `+`");
      }
      ports.push_back(OnePort());
      if (!Sees(")")) Expect(",", "`,` or `)`", "a port may end in `?` (optional), `*` or `+`");
    }
    return ports;
  }

  PortPattern OnePort() {
    PortPattern port;
    ReadType(port);
    if (Accept("[")) port.shape = DimList();
    port.optional = Sees("?") || Sees("*");
    port.variadic = Sees("+") || Sees("*");
    if (port.optional || port.variadic) ++at_;
    return port;
  }

  void ReadType(PortPattern& port) {
    const std::size_t start = Here();
    const std::string name(Word(IsTypeNameChar));
    if (name.empty()) Unexpected("a type", kSignatureExample);
    const bool bounded = where_.contains(name);
    if (!bounded) port.type = FindTypeOrShortName(lattice_, name);
    if (port.type) {
      RequireLeaves(start, port.type);
      return;
    }
    if (!bounded && !IsVariableName(name)) RefuseType(start, name);
    port.variable = TypeVariableNamed(name, start);
  }

  // `F32` as a variable would silently take any type.
  bool IsVariableName(std::string_view name) const {
    return absl::ascii_isupper(name[0]) && std::ranges::all_of(name, IsDimNameChar) &&
           (name.size() == 1 || !FindTypeOrShortName(lattice_, absl::AsciiStrToLower(name)));
  }

  [[noreturn]] void RefuseType(std::size_t offset, std::string_view name) const {
    const std::vector<std::string_view> ids = lattice_.Names();
    const TypeId meant = FindTypeOrShortName(lattice_, absl::AsciiStrToLower(name));
    const auto nearest = NearestName(meant ? lattice_[meant].id : name, ids);
    Refuse(offset, fmt::format("there is no type `{}`", name),
           nearest ? fmt::format("did you mean `{}`?", *nearest)
                   : "write a type such as `tensor.f32`, or a capitalised variable such as `T`");
  }

  void RequireLeaves(std::size_t offset, TypeId type) const {
    if (!lattice_.Leaves(type).empty()) return;
    Refuse(offset, fmt::format("`{}` has no concrete type below it", lattice_[type].id),
           "declare one under `types`, or make this one concrete");
  }

  int TypeVariableNamed(const std::string& name, std::size_t offset) {
    std::vector<Signature::TypeVariable>& variables = result_.type_variables;
    const auto known = std::ranges::find(variables, name, &Signature::TypeVariable::name);
    if (known != variables.end()) return static_cast<int>(known - variables.begin());
    Signature::TypeVariable& variable = variables.emplace_back();
    variable.name = name;
    if (const auto bounds = where_.find(name); bounds != where_.end()) {
      for (const std::string& id : bounds->second) {
        variable.bounds.push_back(FindTypeOrShortName(lattice_, id));
        if (!variable.bounds.back()) RefuseType(offset, id);
        RequireLeaves(offset, variable.bounds.back());
      }
    }
    return static_cast<int>(variables.size()) - 1;
  }

  // After the opening bracket.
  std::vector<SizeTermId> DimList() {
    std::vector<SizeTermId> dims;
    bool has_shared_run = false;
    while (!Accept("]")) {
      operands_in_dim_ = 0;
      if (!Sees("...")) {
        dims.push_back(DimOrRun());
      } else if (std::exchange(has_shared_run, true)) {
        Refuse(Here(), "a shape can have only one `...`", "name the dims between them");
      } else {
        dims.push_back(SharedRun());
      }
      if (Sees("/")) Refuse(Here(), "`/` would not give a whole number", "write `//`");
      if (!Sees("]")) Expect(",", "`,` or `]`", kDimExample);
    }
    return dims;
  }

  SizeTermId SharedRun() {
    if (in_outputs_ && !inputs_have_shared_run_) {
      Refuse(Here(), "no input has `...`, so it stands for nothing here",
             "for a shape that is unknown, leave out the brackets");
    }
    inputs_have_shared_run_ = true;
    const SizeTermId run = result_.terms.Add({.kind = Kind::kSharedRun, .offset = Here()});
    Accept("...");
    return run;
  }

  SizeTermId DimOrRun() {
    const SizeTermId dim = Sum();
    if (!Sees("...")) return dim;
    SizeTerm& term = result_.terms[dim];
    const bool has_many =
        term.kind == Kind::kOperand || (term.kind == Kind::kAttribute && !term.number);
    if (!has_many || !in_outputs_) {
      Refuse(Here(), "`...` cannot follow this dim",
             "put a comma before it; only an output's dims can be `$0...` or `@attribute...`");
    }
    Accept("...");
    term.kind = term.kind == Kind::kOperand ? Kind::kOperandRun : Kind::kAttributeRun;
    return dim;
  }

  SizeTermId Chain(std::initializer_list<Kind> operators,
                   SizeTermId (SignatureParser::*operand)()) {
    SizeTermId left = (this->*operand)();
    while (true) {
      const auto* const kind =
          std::ranges::find_if(operators, [&](Kind each) { return Sees(SpellingOf(each)); });
      if (kind == operators.end()) return left;
      Accept(SpellingOf(*kind));
      const SizeTermId right = (this->*operand)();
      left = result_.terms.Add({.kind = *kind, .left = left, .right = right});
    }
  }

  SizeTermId Sum() { return Chain({Kind::kAdd, Kind::kSubtract}, &SignatureParser::Factors); }

  SizeTermId Factors() {
    return Chain({Kind::kMultiply, Kind::kFloorDiv, Kind::kMod}, &SignatureParser::Atom);
  }

  SizeTermId Atom() {
    const std::size_t start = Here();
    if (++operands_in_dim_ > kMaxOperandsInDim) {
      Refuse(start, fmt::format("this dim has more than {} operands", kMaxOperandsInDim),
             "simplify it, or write `_` for a size that is unknown");
    }
    if (Accept("(")) {
      const SizeTermId inner = Sum();
      Expect(")", "`)`", kDimExample);
      return inner;
    }
    if (Accept("@")) return AttributeAtom(start);
    if (Accept("$")) {
      const auto input = static_cast<int>(std::min<std::int64_t>(Number(), kMaxSignatureBytes));
      return result_.terms.Add({.kind = Kind::kOperand, .index = input, .offset = start});
    }
    if (start < text_.size() && absl::ascii_isdigit(text_[start])) {
      const std::int64_t number = Number();
      if (at_ < text_.size() && absl::ascii_isalpha(text_[at_])) {
        Unexpected("an operator", fmt::format("write a product with `*`, as in `{}*n`", number));
      }
      return result_.terms.Add({.kind = Kind::kNumber, .number = number, .offset = start});
    }
    const std::string_view name = Word(IsDimNameChar);
    if (name.empty()) Unexpected("a dim", kDimExample);
    return Accept("(") ? Call(name, start) : NamedAtom(name, start);
  }

  SizeTermId AttributeAtom(std::size_t start) {
    const std::string_view name = Word(IsDimNameChar);
    if (name.empty()) Unexpected("the name of an attribute", kDimExample);
    SizeTerm term{
        .kind = Kind::kAttribute, .index = IndexOfName(result_.attributes, name), .offset = start};
    if (Accept("=")) term.number = Number();
    return result_.terms.Add(term);
  }

  SizeTermId NamedAtom(std::string_view name, std::size_t start) {
    if (name == "_") return result_.terms.Add({.kind = Kind::kWildcard, .offset = start});
    std::vector<std::string>& variables = result_.dim_variables;
    if (in_outputs_ && std::ranges::find(variables, name) == variables.end()) {
      const std::vector<std::string_view> names(variables.begin(), variables.end());
      // Every letter is one edit away from every other.
      const auto nearest = name.size() > 1 ? NearestName(name, names) : std::nullopt;
      Refuse(start, fmt::format("no input has a dim `{}`", name),
             nearest ? fmt::format("did you mean `{}`?", *nearest)
                     : fmt::format("use a dim of the inputs, `@{}` for an attribute, or `_` for a "
                                   "size that is unknown",
                                   name));
    }
    return result_.terms.Add(
        {.kind = Kind::kVariable, .index = IndexOfName(variables, name), .offset = start});
  }

  // After the opening parenthesis.
  SizeTermId Call(std::string_view name, std::size_t start) {
    for (const Kind kind : {Kind::kMin, Kind::kMax, Kind::kBroadcast}) {
      if (name != SpellingOf(kind)) continue;
      const std::string help = fmt::format("`{}` takes two sizes", name);
      const SizeTermId left = Sum();
      Expect(",", "`,`", help);
      const SizeTermId right = Sum();
      Expect(")", "`)`", help);
      return result_.terms.Add({.kind = kind, .left = left, .right = right});
    }
    Refuse(start, fmt::format("there is no function `{}`", name),
           "choose from `min`, `max` or `broadcast`");
  }

  void CheckOperandIndices() const {
    for (const SizeTerm& term : result_.terms) {
      const bool reads_operand = term.kind == Kind::kOperand || term.kind == Kind::kOperandRun;
      if (!reads_operand || std::cmp_less(term.index, result_.inputs.size())) continue;
      Refuse(term.offset,
             fmt::format("there is no such input: the signature has {}",
                         Counted(std::ssize(result_.inputs), "input")),
             "inputs count from 0, so `$0` is the first");
    }
  }

  std::string_view text_;
  const TypeBounds& where_;
  const Lattice& lattice_;
  Signature result_;
  std::size_t at_ = 0;
  int operands_in_dim_ = 0;
  bool in_outputs_ = false;
  bool inputs_have_shared_run_ = false;
};

}  // namespace

std::variant<Signature, SignatureMistake> ParseSignature(std::string_view text,
                                                         const TypeBounds& where,
                                                         const Lattice& lattice) {
  try {
    return SignatureParser(text, where, lattice).Parse();
  } catch (SignatureMistake& mistake) {
    return std::move(mistake);
  }
}

}  // namespace bbc::core
