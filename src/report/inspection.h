#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/inspection.h"
#include "bbc/typed_model.h"

namespace bbc::core {

// One line of `bbc inspect --values`.
struct ListedValue {
  bbc::Value value;
  SizedValue sized;
  std::optional<Placement> placement;
  std::optional<std::pair<std::size_t, std::size_t>> steps;  // An activation's first and last.
  std::string view_of;
};

// All that `bbc inspect` shows.
struct InspectionPage {
  Signature signature;
  std::vector<std::string> stored_bindings;
  std::vector<Condition> requirements;
  std::vector<Condition> assumptions;
  Inspection inspection;
  std::uint64_t weight_bytes = 0;
  bool has_errors = false;
  std::optional<PeakMemory> peak;  // At the inspection's sample sizes.
  ArenaPlan arena;
  std::optional<Cost> cost;
  std::optional<std::vector<ListedValue>> values;
};

std::string InspectionAsText(const InspectionPage& page);
std::string InspectionAsJson(const InspectionPage& page, std::span<const Diagnostic> diagnostics);

}  // namespace bbc::core
