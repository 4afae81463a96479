#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/spec.h"
#include "solve/solution.h"

namespace bbc::core {

// Sizes that the user bound, at which a requirement does not hold.
struct Violation {
  NodeId node;
  std::map<std::string, std::int64_t, std::less<>> sizes;  // By the name in the spec.
  std::string message;
  std::string help;
};

// "`sequence` is 137", with the line of the spec that says so.
std::string BoundFact(std::string_view name, const DimSpec& range, std::int64_t size);

// One for each requirement that some bound sizes break, whatever the dims that are not bound. That
// it would hold for empty tensors, as `batch == 3 or sequence == 0` does, is no excuse.
std::vector<Violation> FindViolations(const Spec& spec, const Solution& solution);

// The first requirement that holds only if some input dim is 0, unless the user bound that dim to
// 0. Its help is empty: the node's own is the one to give.
std::optional<Violation> NeedOfAnEmptyInput(const Spec& spec, const Solution& solution);

}  // namespace bbc::core
