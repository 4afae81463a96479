#include "rules/signature/signature_rule.h"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <variant>

#include "base/text.h"
#include "fmt/format.h"
#include "rules/signature/overloads.h"
#include "rules/signature/signature.h"

namespace bbc::core {
namespace {

// A misspelt key of `where` would leave the variable that it means without bounds.
std::variant<Signature, SignatureMistake> ParseUsingAllBounds(const SignatureText& entry,
                                                              const Lattice& lattice) {
  const TypeBounds no_bounds;
  const TypeBounds& where = entry.where != nullptr ? *entry.where : no_bounds;
  auto parsed = ParseSignature(entry.signature, where, lattice);
  const auto* signature = std::get_if<Signature>(&parsed);
  if (signature == nullptr) return parsed;
  std::vector<std::string_view> used;
  used.reserve(signature->type_variables.size());
  for (const auto& variable : signature->type_variables) used.emplace_back(variable.name);
  for (const auto& [name, bounds] : where) {
    if (std::ranges::find(used, name) != used.end()) continue;
    return SignatureMistake{
        .message = fmt::format("`where` bounds `{}`, which this signature does not use", name),
        .help = used.empty() ? "remove `where`" : SuggestName(name, used)};
  }
  return parsed;
}

}  // namespace

Rule SignatureRule(std::initializer_list<std::string_view> signatures, const TypeBounds& where) {
  // The built-in types have the same ids in every lattice.
  static const Lattice kBuiltinTypes;
  std::vector<Signature> overloads;
  for (const std::string_view text : signatures) {
    auto parsed = ParseSignature(text, where, kBuiltinTypes);
    if (const auto* mistake = std::get_if<SignatureMistake>(&parsed)) {
      throw std::invalid_argument(
          fmt::format("at byte {} of `{}`: {}", mistake->offset, text, mistake->message));
    }
    overloads.push_back(std::get<Signature>(std::move(parsed)));
  }
  return Overloads(nullptr, std::move(overloads), SignatureAuthor::kBuiltin);
}

RulePatch SignaturePatch(std::span<const SignatureText> signatures, const Lattice& lattice,
                         std::vector<SignatureMistake>& mistakes) {
  std::vector<Signature> overloads;
  for (std::size_t entry = 0; entry < signatures.size(); ++entry) {
    auto parsed = ParseUsingAllBounds(signatures[entry], lattice);
    if (auto* mistake = std::get_if<SignatureMistake>(&parsed)) {
      mistake->entry = entry;
      mistakes.push_back(std::move(*mistake));
    } else {
      overloads.push_back(std::get<Signature>(std::move(parsed)));
    }
  }
  return [overloads = std::move(overloads)](Rule previous) {
    return Overloads(std::move(previous), overloads, SignatureAuthor::kUser);
  };
}

}  // namespace bbc::core
