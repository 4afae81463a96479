#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/id.h"
#include "rules/signature/signature_rule.h"
#include "types/lattice.h"

// A signature once it is parsed. signature_rule.h describes the notation.
namespace bbc::core {

inline constexpr std::size_t kMaxSignatureBytes = 4096;
// Numbers, names, calls and parentheses in one dim. This also bounds every recursion over it.
inline constexpr int kMaxOperandsInDim = 64;

using SizeTermId = Id<struct SizeTermTag>;

// A node of the expression for one dim or, at the root only, for a run of dims.
struct SizeTerm {
  enum class Kind : std::uint8_t {
    kNumber,
    kVariable,
    kWildcard,
    kAttribute,
    kOperand,
    kAdd,
    kSubtract,
    kMultiply,
    kFloorDiv,
    kMod,
    kMin,
    kMax,
    kBroadcast,
    kSharedRun,
    kAttributeRun,
    kOperandRun,
  };

  Kind kind = Kind::kWildcard;
  int index = 0;  // In Signature::dim_variables, Signature::attributes or the node's inputs.
  std::optional<std::int64_t> number;  // Of an attribute: its default.
  SizeTermId left;
  SizeTermId right;
  std::size_t offset = 0;  // In the text.

  bool is_run() const { return kind >= Kind::kSharedRun; }
};

// "+" or "min"; empty for a kind that has no operands.
std::string_view SpellingOf(SizeTerm::Kind kind);

struct PortPattern {
  TypeId type;        // Either this,
  int variable = -1;  // or an index in Signature::type_variables.
  std::optional<std::vector<SizeTermId>> shape;
  bool optional = false;
  bool variadic = false;
};

struct Signature {
  struct TypeVariable {
    std::string name;
    std::vector<TypeId> bounds;  // None: any type.
  };

  std::vector<PortPattern> inputs;
  std::vector<PortPattern> outputs;
  std::vector<TypeVariable> type_variables;
  std::vector<std::string> dim_variables;
  std::vector<std::string> attributes;
  IdVector<SizeTermId, SizeTerm> terms;
};

std::variant<Signature, SignatureMistake> ParseSignature(std::string_view text,
                                                         const TypeBounds& where,
                                                         const Lattice& lattice);

// In the notation, which reads back as the same signature.
std::string ToString(const Signature& signature, SizeTermId term);
std::string ToString(const Signature& signature, const PortPattern& port, const Lattice& lattice);
std::string ToString(const Signature& signature, const Lattice& lattice);

// For messages: "`(T[n]) -> T[n]` where T is f16 or f32".
std::string DescribeSignature(const Signature& signature, const Lattice& lattice);

// The leaves that a type variable may take.
TypeSet LeavesOf(const Signature::TypeVariable& variable, const Lattice& lattice);

}  // namespace bbc::core
