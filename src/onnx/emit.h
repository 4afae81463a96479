#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "diag/findings.h"
#include "ir/model.h"
#include "ir/plan.h"

namespace bbc::core {

struct Emission {
  const Model& model;
  const Plan& plan;
};

using CopyProgress = std::function<void(std::uint64_t done_bytes, std::uint64_t total_bytes)>;

// External weights keep their locations, and are not copied.
std::optional<std::string> EmitBytes(const Emission& emission, Findings& findings);

// Writes atomically, taking external weights along. On failure, what was there before stays.
bool EmitFile(const Emission& emission, const std::filesystem::path& path,
              const CopyProgress& progress, Findings& findings);

}  // namespace bbc::core
