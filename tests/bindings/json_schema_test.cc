// The words that proto/bindings.schema.json allows must be those that bbc reads.

#include <cstddef>
#include <fstream>
#include <set>
#include <string>

#include "base/json.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "gmock/gmock.h"

namespace bbc::core {
namespace {

TEST(JsonSchema, ListsTheRolesPortsAndLevels) {
  using Words = std::set<std::string>;
  Words roles;
  Words ports;
  for (std::size_t i = 0; i < RoleNames().size(); ++i) {
    const auto role = static_cast<Role>(i);
    roles.emplace(RoleName(role));
    roles.emplace(TraitName(role));
    for (const std::string_view port : PortsOf(role)) ports.emplace(port);
  }
  const Json schema = Json::parse(std::ifstream(BBC_SOURCE_DIR "/proto/bindings.schema.json"));
  const auto allowed = [&](const std::string& path) {
    return schema.at(Json::json_pointer(path + "/enum")).get<Words>();
  };
  EXPECT_EQ(allowed("/definitions/Role"), roles);
  EXPECT_EQ(allowed("/definitions/SlotBinding/properties/storage/propertyNames"), ports);
  EXPECT_EQ(allowed("/properties/rules/additionalProperties"),
            Words(kLevelNames.begin(), kLevelNames.end()));
}

}  // namespace
}  // namespace bbc::core
