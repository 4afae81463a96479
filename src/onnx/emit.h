#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "diag/findings.h"
#include "ir/model.h"
#include "solve/solution.h"

namespace bbc::core {

// What an artifact has beyond the model and its types.
struct Stamps {
  // Model metadata, written after the entries that are kept.
  std::vector<std::pair<std::string, std::string>> metadata;
  // The model's own entries whose keys start with one of these are dropped.
  std::vector<std::string> replaced_prefixes;
  // Constant nodes whose `value` is converted to another element type.
  std::map<NodeId, ElementType> converted_constants;
  // Values that get their type's denotation. In a recording, all do.
  std::vector<ValueId> denoted;
};

struct Emission {
  const Model& model;
  const Lattice& lattice;
  const Solution& solution;
  const Stamps& stamps;
};

using CopyProgress = std::function<void(std::uint64_t done_bytes, std::uint64_t total_bytes)>;

// External weights keep their locations, and are not copied.
std::optional<std::string> EmitBytes(const Emission& emission, Findings& findings);

// Writes atomically, taking external weights along. On failure, what was there before stays.
bool EmitFile(const Emission& emission, const std::filesystem::path& path,
              const CopyProgress& progress, Findings& findings);

}  // namespace bbc::core
