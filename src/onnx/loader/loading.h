#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "ir/model.h"
#include "onnx/format/model_source.h"
#include "onnx/format/wire_scan.h"
#include "onnx/loader/faults.h"

namespace bbc::core {

// What every part of the loader works on.
struct Loading {
  Model& model;
  ModelSource& source;
  WireScan scan;
  LoadFaults faults;
};

// Reads StringStringEntryProtos, and reports a key that repeats.
Metadata ReadMetadata(Loading& loading, std::span<const std::string_view> entries, FaultSite site);

// A name that two of `items` have.
template <typename Item>
std::optional<std::string_view> RepeatedName(std::span<Item> items, std::string_view Item::* name) {
  constexpr std::size_t kFew = 16;
  absl::flat_hash_set<std::string_view> seen;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string_view candidate = items[i].*name;
    const auto earlier = items.first(i);
    if (items.size() <= kFew ? std::ranges::find(earlier, candidate, name) != earlier.end()
                             : !seen.insert(candidate).second) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace bbc::core
