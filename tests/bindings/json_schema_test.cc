// proto/bindings.schema.json must say what proto/bindings.proto says.

#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "bbc/bindings.pb.h"
#include "bindings/json.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "gmock/gmock.h"
#include "google/protobuf/descriptor.h"

namespace bbc::core {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

class JsonSchema : public ::testing::Test {
 protected:
  JsonSchema() {
    std::ifstream file(BBC_SOURCE_DIR "/proto/bindings.schema.json");
    root_ = std::get<JsonValue>(ParseJson(std::string(std::istreambuf_iterator(file), {})));
  }

  // Follows references.
  const JsonValue& At(const JsonValue& node, std::string_view key) const {
    const JsonValue* found = node.Find(key);
    if (found == nullptr) throw std::out_of_range(std::string(key));
    const JsonValue* reference = found->Find("$ref");
    if (reference == nullptr) return *found;
    return At(At(root_, "definitions"), reference->text.substr(reference->text.rfind('/') + 1));
  }

  static std::set<std::string_view> Words(const JsonValue& list) {
    std::set<std::string_view> words;
    for (const JsonValue& item : list.items) words.insert(item.text);
    return words;
  }

  void ExpectMessage(const JsonValue& node, const Descriptor& message) const {
    EXPECT_EQ(At(node, "additionalProperties").text, "false");
    const JsonValue& properties = At(node, "properties");
    EXPECT_EQ(properties.items.size(), message.field_count() + (&node == &root_ ? 1 : 0));
    for (int i = 0; i < message.field_count(); ++i) {
      const FieldDescriptor& field = *message.field(i);
      SCOPED_TRACE(field.full_name());
      const JsonValue& property = At(properties, field.name());
      if (field.is_map()) {
        ExpectValue(At(property, "additionalProperties"), *field.message_type()->map_value());
      } else {
        ExpectValue(field.is_repeated() ? At(property, "items") : property, field);
      }
    }
  }

  void ExpectValue(const JsonValue& node, const FieldDescriptor& field) const {
    const Descriptor* message = field.message_type();
    if (message != nullptr && message->file() == proto::Bindings::descriptor()->file()) {
      ExpectMessage(node, *message);
      return;
    }
    const std::map<std::string_view, std::string_view> json_types = {
        {"string", R"("string")"},   {"bool", R"("boolean")"},
        {"uint32", R"("integer")"},  {"uint64", R"(["integer", "string"])"},
        {"ListValue", R"("array")"}, {"Value", R"(["integer", "string", "null"])"}};
    EXPECT_EQ(WriteJson(At(node, "type")),
              json_types.at(message != nullptr ? message->name() : field.type_name()));
  }

  const JsonValue& root() const { return root_; }

 private:
  JsonValue root_;
};

TEST_F(JsonSchema, HasTheKeysAndKindsOfTheProto) {
  ExpectMessage(root(), *proto::Bindings::descriptor());
}

TEST_F(JsonSchema, ListsTheRolesPortsAndLevels) {
  std::set<std::string_view> roles;
  std::set<std::string_view> ports;
  for (std::size_t i = 0; i < RoleNames().size(); ++i) {
    const auto role = static_cast<Role>(i);
    roles.insert({RoleName(role), TraitName(role)});
    ports.insert(PortsOf(role).begin(), PortsOf(role).end());
  }
  const JsonValue& keys = At(root(), "properties");
  const JsonValue& slot = At(At(At(keys, "slots"), "items"), "properties");
  EXPECT_EQ(Words(At(At(slot, "role"), "enum")), roles);
  EXPECT_EQ(Words(At(At(At(slot, "storage"), "propertyNames"), "enum")), ports);
  EXPECT_EQ(Words(At(At(At(keys, "rules"), "additionalProperties"), "enum")),
            std::set(kLevelNames.begin(), kLevelNames.end()));
}

}  // namespace
}  // namespace bbc::core
