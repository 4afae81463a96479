#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "bindings/spec.h"

namespace bbc::core {

// "Index"
std::string_view RoleName(Role role);
// "IndexRuntime"
std::string_view TraitName(Role role);
// Takes either name.
std::optional<Role> ParseRole(std::string_view name);
// In the order of the enum.
std::vector<std::string_view> RoleNames();
std::vector<std::string_view> TraitNames();

// The keys of a binding's `storage`: "in" and "out" for a codec, one or none for the others.
std::span<const std::string_view> PortsOf(Role role);

}  // namespace bbc::core
