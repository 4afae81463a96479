#include "bindings/roles.h"

#include <array>
#include <cstddef>

namespace bbc::core {
namespace {

struct RoleEntry {
  std::string_view name;
  std::string_view trait;
  std::size_t port_count = 0;
  std::array<std::string_view, 2> ports;
};

// In the order of the enum.
constexpr std::array<RoleEntry, 8> kRoleEntries = {{
    {"Backend", "BackendRuntime", 1, {"tensor"}},
    {"Index", "IndexRuntime", 1, {"vector"}},
    {"Model", "ModelRuntime", 1, {"tensor"}},
    {"Aggregator", "AggregatorRuntime", 1, {"element"}},
    {"Codec", "CodecRuntime", 2, {"in", "out"}},
    {"DataSource", "DataSourceRuntime", 1, {"sample"}},
    {"PeerSelector", "PeerSelectorRuntime", 0, {}},
    {"Protocol", "ProtocolRuntime", 0, {}},
}};

const RoleEntry& EntryOfRole(Role role) { return kRoleEntries.at(static_cast<std::size_t>(role)); }

std::vector<std::string_view> ColumnOfRoles(std::string_view RoleEntry::* column) {
  std::vector<std::string_view> names;
  names.reserve(kRoleEntries.size());
  for (const RoleEntry& entry : kRoleEntries) names.push_back(entry.*column);
  return names;
}

}  // namespace

std::string_view RoleName(Role role) { return EntryOfRole(role).name; }

std::string_view TraitName(Role role) { return EntryOfRole(role).trait; }

std::optional<Role> ParseRole(std::string_view name) {
  for (std::size_t i = 0; i < kRoleEntries.size(); ++i) {
    if (name == kRoleEntries[i].name || name == kRoleEntries[i].trait) return static_cast<Role>(i);
  }
  return std::nullopt;
}

std::vector<std::string_view> RoleNames() { return ColumnOfRoles(&RoleEntry::name); }

std::vector<std::string_view> TraitNames() { return ColumnOfRoles(&RoleEntry::trait); }

std::span<const std::string_view> PortsOf(Role role) {
  const RoleEntry& entry = EntryOfRole(role);
  return std::span(entry.ports).first(entry.port_count);
}

}  // namespace bbc::core
