#include "driver/pipeline/spec_rules.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/notation.h"
#include "bindings/source.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"
#include "rules/signature/signature_rule.h"

namespace bbc::core {
namespace {

// ValidateSpec has reported those that it lacks.
bool HasAllBoundTypes(const OpSignature& op, const Lattice& lattice) {
  return std::ranges::all_of(op.where, [&](const auto& bounds) {
    return std::ranges::all_of(
        bounds.second, [&](const std::string& id) { return static_cast<bool>(lattice.Find(id)); });
  });
}

// The excerpt is the signature itself, so the caret is right whatever JSON escapes it has.
Diagnostic DiagnoseSignature(const Spec& spec, const OpSignature& op, SignatureMistake mistake) {
  Place place = PlaceOfValue(spec, op.place, {"signature"});
  if (place.column > 0) place.column += static_cast<int>(mistake.offset) + 1;
  return {.message = fmt::format("in the signature of `{}`: {}", op.name, mistake.message),
          .place = std::move(place),
          .excerpt = op.signature,
          .caret = static_cast<int>(mistake.offset),
          .help = std::move(mistake.help)};
}

}  // namespace

void AddSpecRules(const Spec& spec, const Lattice& lattice, RuleRegistry& registry,
                  Findings& findings) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const OpSignature*>>
      overloads;
  for (const OpSignature& op : spec.ops) {
    if (HasAllBoundTypes(op, lattice)) overloads[{DomainOf(op), op.name}].push_back(&op);
  }
  for (const auto& [name, entries] : overloads) {
    std::vector<SignatureText> texts;
    texts.reserve(entries.size());
    for (const OpSignature* op : entries) {
      texts.push_back({.signature = op->signature, .where = &op->where});
    }
    std::vector<SignatureMistake> mistakes;
    registry.Patch(name.first, name.second, SignaturePatch(texts, lattice, mistakes));
    for (SignatureMistake& mistake : mistakes) {
      const OpSignature& op = *entries[mistake.entry];
      findings.Report(checks::kInvalidSignature, DiagnoseSignature(spec, op, std::move(mistake)));
    }
  }
}

}  // namespace bbc::core
