#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bbc/diagnostic.h"
#include "bindings/spec.h"
#include "diag/findings.h"
#include "ir/model.h"

// The contents of a baseline.
namespace bbc::core {

// What tells a finding from the others of its model, and outlasts an export that renames nodes.
struct FindingKey {
  std::string name;
  std::string op;
  std::string message;

  auto operator<=>(const FindingKey&) const = default;
};

using FindingCounts = std::map<FindingKey, std::uint64_t>;
// By the model's path from the baseline's folder.
using KnownFindings = std::map<std::string, FindingCounts>;

// One for each diagnostic. `model` is null if it could not be loaded.
std::vector<FindingKey> KeysOf(std::span<const Diagnostic> diagnostics, const Model* model,
                               const Spec& spec);

KnownFindings ReadKnownFindings(const std::filesystem::path& file, Findings& findings);
std::string WriteKnownFindings(const KnownFindings& known);

}  // namespace bbc::core
