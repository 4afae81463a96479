#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "rules/signature/signature.h"

namespace bbc::core {
namespace {

enum class Tightness : std::uint8_t { kSum, kProduct, kAtom };

Tightness TightnessOf(SizeTerm::Kind kind) {
  switch (kind) {
    case SizeTerm::Kind::kAdd:
    case SizeTerm::Kind::kSubtract:
      return Tightness::kSum;
    case SizeTerm::Kind::kMultiply:
    case SizeTerm::Kind::kFloorDiv:
    case SizeTerm::Kind::kMod:
      return Tightness::kProduct;
    default:
      return Tightness::kAtom;
  }
}

std::string OperationText(const Signature& signature, const SizeTerm& term) {
  std::string left = ToString(signature, term.left);
  std::string right = ToString(signature, term.right);
  const Tightness own = TightnessOf(term.kind);
  if (own == Tightness::kAtom) return fmt::format("{}({}, {})", SpellingOf(term.kind), left, right);
  if (TightnessOf(signature.terms[term.left].kind) < own) left = "(" + left + ")";
  if (TightnessOf(signature.terms[term.right].kind) <= own) right = "(" + right + ")";
  const std::string_view gap = own == Tightness::kSum ? " " : "";
  return fmt::format("{}{}{}{}{}", left, gap, SpellingOf(term.kind), gap, right);
}

std::string PortListText(const Signature& signature, std::span<const PortPattern> ports,
                         const Lattice& lattice) {
  std::vector<std::string> texts;
  texts.reserve(ports.size());
  for (const PortPattern& port : ports) texts.push_back(ToString(signature, port, lattice));
  return fmt::format("({})", fmt::join(texts, ", "));
}

}  // namespace

std::string_view SpellingOf(SizeTerm::Kind kind) {
  switch (kind) {
    case SizeTerm::Kind::kAdd:
      return "+";
    case SizeTerm::Kind::kSubtract:
      return "-";
    case SizeTerm::Kind::kMultiply:
      return "*";
    case SizeTerm::Kind::kFloorDiv:
      return "//";
    case SizeTerm::Kind::kMod:
      return "%";
    case SizeTerm::Kind::kMin:
      return "min";
    case SizeTerm::Kind::kMax:
      return "max";
    case SizeTerm::Kind::kBroadcast:
      return "broadcast";
    default:
      return "";
  }
}

std::string ToString(const Signature& signature, SizeTermId term) {
  const SizeTerm& size = signature.terms[term];
  switch (size.kind) {
    case SizeTerm::Kind::kNumber:
      return fmt::to_string(size.number.value_or(0));
    case SizeTerm::Kind::kVariable:
      return signature.dim_variables[size.index];
    case SizeTerm::Kind::kWildcard:
      return "_";
    case SizeTerm::Kind::kAttribute:
      return fmt::format("@{}{}", signature.attributes[size.index],
                         size.number ? fmt::format("={}", *size.number) : "");
    case SizeTerm::Kind::kOperand:
      return fmt::format("${}", size.index);
    case SizeTerm::Kind::kSharedRun:
      return "...";
    case SizeTerm::Kind::kAttributeRun:
      return fmt::format("@{}...", signature.attributes[size.index]);
    case SizeTerm::Kind::kOperandRun:
      return fmt::format("${}...", size.index);
    default:
      return OperationText(signature, size);
  }
}

std::string ToString(const Signature& signature, const PortPattern& port, const Lattice& lattice) {
  std::string text =
      port.type ? lattice[port.type].id : signature.type_variables[port.variable].name;
  if (port.shape) {
    std::vector<std::string> dims;
    dims.reserve(port.shape->size());
    for (const SizeTermId term : *port.shape) dims.push_back(ToString(signature, term));
    text += fmt::format("[{}]", fmt::join(dims, ", "));
  }
  if (port.variadic) return text + (port.optional ? "*" : "+");
  return port.optional ? text + "?" : text;
}

std::string ToString(const Signature& signature, const Lattice& lattice) {
  return fmt::format("{} -> {}", PortListText(signature, signature.inputs, lattice),
                     signature.outputs.size() == 1
                         ? ToString(signature, signature.outputs[0], lattice)
                         : PortListText(signature, signature.outputs, lattice));
}

std::string DescribeSignature(const Signature& signature, const Lattice& lattice) {
  std::string text = fmt::format("`{}`", ToString(signature, lattice));
  std::string_view lead = " where";
  for (const Signature::TypeVariable& variable : signature.type_variables) {
    if (variable.bounds.empty()) continue;
    text += fmt::format("{} {} is {}", lead, variable.name,
                        lattice.Describe(LeavesOf(variable, lattice)));
    lead = ", and";
  }
  return text;
}

TypeSet LeavesOf(const Signature::TypeVariable& variable, const Lattice& lattice) {
  if (variable.bounds.empty()) return lattice.Leaves(kAnyType);
  TypeSet leaves;
  for (const TypeId bound : variable.bounds) leaves = leaves | lattice.Leaves(bound);
  return leaves;
}

}  // namespace bbc::core
