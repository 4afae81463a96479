#include "bindings/conform.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/text.h"
#include "bbc/bindings.pb.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"
#include "google/protobuf/descriptor.h"

namespace bbc::core {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

std::string DescribeJson(const JsonValue& value) {
  constexpr std::size_t kLongestShown = 40;
  if (value.kind == JsonValue::Kind::kList) return "a list";
  if (value.kind == JsonValue::Kind::kObject) return "an object";
  const std::string_view noun = value.kind == JsonValue::Kind::kString ? "the string " : "";
  if (value.text.size() > kLongestShown) return noun.empty() ? "a long number" : "a string";
  return fmt::format("{}`{}`", noun, value.text);
}

std::vector<std::string_view> KeysOfMessage(const Descriptor& message) {
  std::vector<std::string_view> keys;
  keys.reserve(message.field_count());
  for (int i = 0; i < message.field_count(); ++i) keys.push_back(message.field(i)->name());
  return keys;
}

bool HasJsonSchema(const Descriptor& message) {
  return &message == proto::Bindings::descriptor() || &message == proto::Project::descriptor();
}

// A key that is valid one level further in, as `static_shapes` is in `target`, was misplaced.
std::string HelpForUnknownKey(const std::string& key, const Descriptor& message) {
  std::vector<std::string> homes;
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    const Descriptor* inner =
        field.is_map() ? field.message_type()->map_value()->message_type() : field.message_type();
    if (inner == nullptr || inner->file() != message.file() ||
        inner->FindFieldByName(key) == nullptr)
      continue;
    homes.push_back(fmt::format("{}`{}`", field.is_repeated() ? "an entry of " : "", field.name()));
  }
  if (homes.empty()) return SuggestName(key, KeysOfMessage(message));
  return "move it into " + JoinWords(homes, "or");
}

std::string HelpForMap(const FieldDescriptor& field) {
  static constexpr auto kExamples = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"dims", R"("batch": 8, "sequence": "1..512")"},
       {"inputs", R"("pixels": "tensor.f32[batch, 3]")"},
       {"outputs", R"("logits": "f32[batch, 2]")"},
       {"models", R"("models/*.onnx": {"dims": {"batch": 1}}, "npu/**": "npu.json")"},
       {"rules", R"("unused-input": "off")"},
       {"storage", R"("tensor": "tensor.f32")"},
       {"depends", R"("compute": "Backend")"},
       {"where", R"("T": ["tensor.f32"])"}});
  const auto* const example =
      std::ranges::find(kExamples, field.name(), &decltype(kExamples)::value_type::first);
  return fmt::format(R"(it reads like "{}": {{{}}})", field.name(),
                     example == kExamples.end() ? R"("name": value)" : example->second);
}

// Each check tells whether the value may stay. `what` names it in messages.
class SchemaConformer {
 public:
  explicit SchemaConformer(SpecReporter& reporter) : reporter_(reporter) {}

  bool CheckMessage(JsonValue& value, const Descriptor& message, std::string_view what) {
    if (!Expect(value, JsonValue::Kind::kObject, what, "an object", "write `{\"key\": value}`")) {
      return false;
    }
    KeepMembers(value, [&](JsonValue& member) {
      if (member.key == "$schema" && HasJsonSchema(message)) return true;
      const FieldDescriptor* field = message.FindFieldByName(member.key);
      if (field != nullptr) return IsNull(member) || CheckField(member, *field);
      reporter_.Report(checks::kUnknownKey, member.key_offset,
                       fmt::format("{} has no key `{}`", what, member.key),
                       HelpForUnknownKey(member.key, message));
      return false;
    });
    return true;
  }

 private:
  using ItemCheck = absl::FunctionRef<bool(JsonValue&)>;

  static bool IsNull(const JsonValue& value) { return value.kind == JsonValue::Kind::kNull; }

  static void KeepItems(JsonValue& parent, ItemCheck check) {
    std::vector<JsonValue> kept;
    for (JsonValue& item : parent.items) {
      if (!check(item)) {
        parent.incomplete = true;
      } else if (!IsNull(item)) {
        kept.push_back(std::move(item));
      }
    }
    parent.items = std::move(kept);
  }

  void KeepMembers(JsonValue& object, ItemCheck check) {
    std::map<std::string, std::size_t> first_offsets;
    KeepItems(object, [&](JsonValue& member) {
      const auto [first, is_new] = first_offsets.try_emplace(member.key, member.key_offset);
      if (is_new) return check(member);
      reporter_.Report(checks::kRepeatedKey, member.key_offset,
                       fmt::format("the key `{}` is repeated", member.key),
                       fmt::format("merge it with the one on line {}, or remove one of them",
                                   reporter_.LineAt(first->second)));
      return false;
    });
  }

  bool Refuse(const JsonValue& value, std::string_view what, std::string_view wanted,
              std::string_view help) {
    reporter_.Report(checks::kInvalidSpec, value.offset,
                     fmt::format("{} must be {}, but is {}", what, wanted, DescribeJson(value)),
                     std::string(help));
    return false;
  }

  bool Expect(const JsonValue& value, JsonValue::Kind kind, std::string_view what,
              std::string_view wanted, std::string_view help) {
    return value.kind == kind || Refuse(value, what, wanted, help);
  }

  bool ExpectString(const JsonValue& value, std::string_view what) {
    return Expect(value, JsonValue::Kind::kString, what, "a string", "write text in double quotes");
  }

  bool ExpectNumber(const JsonValue& value, std::string_view what, std::uint64_t greatest) {
    const std::optional<std::uint64_t> number = WholeNumberOf(value);
    return (number && *number <= greatest) ||
           Refuse(value, what, "a whole number", fmt::format("write one from 0 to {}", greatest));
  }

  bool CheckList(JsonValue& value, std::string_view what,
                 absl::FunctionRef<bool(JsonValue&, std::string_view)> check) {
    if (!Expect(value, JsonValue::Kind::kList, what, "a list", "put it between `[` and `]`")) {
      return false;
    }
    const std::string item_name = fmt::format("an entry of {}", what);
    KeepItems(value, [&](JsonValue& item) { return check(item, item_name); });
    // Left empty, it would be reported again.
    return !value.incomplete || !value.items.empty();
  }

  bool CheckField(JsonValue& value, const FieldDescriptor& field) {
    const std::string what = fmt::format("`{}`", field.name());
    if (field.is_map()) return CheckMap(value, field, what);
    if (!field.is_repeated()) return CheckOne(value, field, what);
    return CheckList(value, what, [&](JsonValue& item, std::string_view item_name) {
      return CheckOne(item, field, item_name);
    });
  }

  bool CheckMap(JsonValue& value, const FieldDescriptor& field, std::string_view what) {
    const std::string help = HelpForMap(field);
    if (!Expect(value, JsonValue::Kind::kObject, what, "an object", help)) return false;
    const FieldDescriptor& entry = *field.message_type()->map_value();
    KeepMembers(value, [&](JsonValue& member) {
      if (IsNull(member)) return true;
      const std::string name = fmt::format("`{}` in {}", member.key, what);
      return entry.cpp_type() == FieldDescriptor::CPPTYPE_STRING || entry.enum_type() != nullptr
                 ? Expect(member, JsonValue::Kind::kString, name, "a string", help)
                 : CheckOne(member, entry, name);
    });
    return true;
  }

  bool CheckOne(JsonValue& value, const FieldDescriptor& field, std::string_view what) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return CheckNested(value, *field.message_type(), what);
      case FieldDescriptor::CPPTYPE_BOOL:
        return Expect(value, JsonValue::Kind::kBool, what, "true or false",
                      "write `true` or `false`, without quotes");
      case FieldDescriptor::CPPTYPE_UINT32:
        return ExpectNumber(value, what, std::numeric_limits<std::uint32_t>::max());
      case FieldDescriptor::CPPTYPE_UINT64:
        return ExpectNumber(value, what, std::numeric_limits<std::uint64_t>::max());
      default:
        return ExpectString(value, what);
    }
  }

  // The schema uses Value only for a dim's sizes, and ListValue only for a list of strings.
  bool CheckNested(JsonValue& value, const Descriptor& message, std::string_view what) {
    switch (message.well_known_type()) {
      case Descriptor::WELLKNOWNTYPE_VALUE:
        return value.kind == JsonValue::Kind::kNumber ||
               Expect(value, JsonValue::Kind::kString, what, "a size or a range",
                      "write a number such as 8, or a range in quotes such as \"1..512\"");
      case Descriptor::WELLKNOWNTYPE_LISTVALUE:
        return CheckList(value, what, [&](JsonValue& item, std::string_view item_name) {
          return ExpectString(item, item_name);
        });
      default:
        // A spec inside another file may be given by its path.
        return (&message == proto::Bindings::descriptor() &&
                value.kind == JsonValue::Kind::kString) ||
               CheckMessage(value, message, what);
    }
  }

  SpecReporter& reporter_;
};

}  // namespace

void ConformToSchema(JsonValue& root, DocumentKind kind, SpecReporter& reporter) {
  const auto documents = std::to_array<std::pair<const Descriptor*, std::string_view>>(
      {{proto::Bindings::descriptor(), "the spec"},
       {proto::Project::descriptor(), "bbc.json"},
       {proto::Baseline::descriptor(), "the baseline"}});
  const auto& [message, what] = documents.at(static_cast<std::size_t>(kind));
  if (!SchemaConformer(reporter).CheckMessage(root, *message, what)) root.items.clear();
}

std::optional<std::uint64_t> WholeNumberOf(const JsonValue& value) {
  std::uint64_t number = 0;
  const bool hex = absl::StartsWithIgnoreCase(value.text, "0x");
  if (hex ? absl::SimpleHexAtoi(value.text, &number) : absl::SimpleAtoi(value.text, &number)) {
    return number;
  }
  // 8.0 and 1e3 are whole too, for as long as a double is exact.
  double real = 0;
  if (value.kind == JsonValue::Kind::kNumber && absl::SimpleAtod(value.text, &real) && real >= 0 &&
      real < 0x1p53 && std::trunc(real) == real) {
    return static_cast<std::uint64_t>(real);
  }
  return std::nullopt;
}

}  // namespace bbc::core
