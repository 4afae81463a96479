#include "bindings/read_spec.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.h"
#include "bindings/conform.h"
#include "bindings/json.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "bindings/source.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

std::span<const JsonValue> ItemsUnder(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.Find(key);
  return member != nullptr ? member->items : std::span<const JsonValue>();
}

std::string TextUnder(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.Find(key);
  return member != nullptr ? member->text : "";
}

std::optional<std::uint64_t> NumberUnder(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.Find(key);
  return member != nullptr ? WholeNumberOf(*member) : std::nullopt;
}

std::vector<std::string> StringsOfList(const JsonValue& list) {
  std::vector<std::string> strings;
  strings.reserve(list.items.size());
  for (const JsonValue& item : list.items) strings.push_back(item.text);
  return strings;
}

// Fills a spec from JSON that conforms to the schema.
class SpecBuilder {
 public:
  SpecBuilder(Spec& spec, SpecReporter& reporter)
      : spec_(spec), source_(*spec.source), reporter_(reporter) {}

  void Build(const JsonValue& root) {
    for (const JsonValue& entry : ItemsUnder(root, "slots")) AddSlot(entry);
    for (const JsonValue& entry : ItemsUnder(root, "dims")) AddDim(entry);
    for (const JsonValue& entry : ItemsUnder(root, "inputs")) AddInput(entry);
    for (const JsonValue& entry : ItemsUnder(root, "types")) AddType(entry);
    for (const JsonValue& entry : ItemsUnder(root, "ops")) AddOp(entry);
    spec_.target = TargetUnder(root);
    for (const JsonValue& entry : ItemsUnder(root, "rules")) AddLevel(entry);
  }

 private:
  bool HasKeys(const JsonValue& entry, std::string_view noun,
               std::initializer_list<std::string_view> keys) {
    bool has_all = true;
    for (const std::string_view key : keys) {
      if (entry.Find(key) != nullptr) continue;
      has_all = false;
      // The key may be the one that was reported already, misspelt or with a wrong value.
      if (entry.incomplete) continue;
      reporter_.Report(checks::kInvalidSpec, source_.PlaceOf(entry),
                       fmt::format("this {} has no `{}`", noun, key),
                       fmt::format("add the key `{}`", key));
    }
    return has_all;
  }

  void RefuseName(const JsonValue& value, std::string_view noun,
                  std::span<const std::string_view> names) {
    reporter_.Report(checks::kInvalidSpec, value.offset,
                     fmt::format("there is no {} `{}`", noun, value.text),
                     SuggestName(value.text, names));
  }

  std::optional<Role> RoleNamedBy(const JsonValue& value) {
    const std::optional<Role> role = ParseRole(value.text);
    if (role) return role;
    RefuseName(value, "role", NearestName(value.text, TraitNames()) ? TraitNames() : RoleNames());
    return std::nullopt;
  }

  // Null, after a report, if the notation in `value` has a mistake.
  template <typename T>
  T* Accepted(Parsed<T>& parsed, const JsonValue& value) {
    if (auto* error = std::get_if<NotationError>(&parsed)) {
      const std::size_t quote = value.kind == JsonValue::Kind::kString ? 1 : 0;
      reporter_.Report(checks::kInvalidSpec, value.offset + quote + error->offset,
                       std::move(error->message), std::move(error->help));
    }
    return std::get_if<T>(&parsed);
  }

  std::optional<Target> TargetUnder(const JsonValue& parent) const {
    const JsonValue* entry = parent.Find("target");
    if (entry == nullptr) return std::nullopt;
    Target target{.static_shapes = TextUnder(*entry, "static_shapes") == "true",
                  .broadcast = TextUnder(*entry, "broadcast") != "false",
                  .runtime = TextUnder(*entry, "runtime"),
                  .place = source_.PlaceOf(*entry)};
    if (const JsonValue* ops = entry->Find("ops")) target.ops = StringsOfList(*ops);
    if (const JsonValue* types = entry->Find("types")) target.types = StringsOfList(*types);
    const auto as_int = [](std::uint64_t number) {
      return static_cast<int>(std::min<std::uint64_t>(number, std::numeric_limits<int>::max()));
    };
    if (const auto rank = NumberUnder(*entry, "max_rank")) target.max_rank = as_int(*rank);
    if (const auto newest = NumberUnder(*entry, "ir_version")) target.ir_version = as_int(*newest);
    for (const JsonValue& opset : ItemsUnder(*entry, "opsets")) {
      target.opsets[opset.key] = as_int(WholeNumberOf(opset).value_or(0));
    }
    return target;
  }

  void AddSlot(const JsonValue& entry) {
    const bool complete = HasKeys(entry, "slot", {"name", "role"});
    const JsonValue* role_name = entry.Find("role");
    const std::optional<Role> role = role_name != nullptr ? RoleNamedBy(*role_name) : std::nullopt;
    Slot slot{.name = TextUnder(entry, "name"),
              .component = TextUnder(entry, "component"),
              .target = TargetUnder(entry),
              .place = source_.PlaceOf(entry)};
    if (const auto id = NumberUnder(entry, "slot_id")) {
      slot.slot_id = static_cast<std::uint32_t>(*id);
    }
    for (const JsonValue& port : ItemsUnder(entry, "storage")) slot.storage[port.key] = port.text;
    for (const JsonValue& needed : ItemsUnder(entry, "depends")) {
      if (const auto needed_role = RoleNamedBy(needed)) slot.depends[needed.key] = *needed_role;
    }
    if (!complete || !role) return;
    slot.role = *role;
    spec_.slots.push_back(std::move(slot));
  }

  void AddDim(const JsonValue& entry) {
    const std::optional<std::uint64_t> size = WholeNumberOf(entry);
    Parsed<DimSpec> parsed = ParseDimSizes(size ? fmt::to_string(*size) : entry.text);
    if (DimSpec* dim = Accepted(parsed, entry)) {
      dim->place = source_.PlaceAt(entry.key_offset);
      spec_.dims[entry.key] = std::move(*dim);
    }
  }

  void AddInput(const JsonValue& entry) {
    Parsed<InputSpec> parsed = ParseInputType(entry.text);
    if (InputSpec* input = Accepted(parsed, entry)) {
      input->place = source_.PlaceAt(entry.key_offset);
      spec_.inputs[entry.key] = std::move(*input);
    }
  }

  void AddType(const JsonValue& entry) {
    static constexpr std::array<std::string_view, 2> kKinds = {"concrete", "abstract"};
    const JsonValue* kind = entry.Find("kind");
    if (kind != nullptr && std::ranges::find(kKinds, kind->text) == kKinds.end()) {
      RefuseName(*kind, "kind of type", kKinds);
    }
    if (!HasKeys(entry, "type", {"id"})) return;
    spec_.types.push_back({.node = {.id = TextUnder(entry, "id"),
                                    .parent = TextUnder(entry, "parent"),
                                    .abstract = kind != nullptr && kind->text != "concrete",
                                    .ffi_name = TextUnder(entry, "ffi_name"),
                                    .wire_hash = NumberUnder(entry, "wire_hash").value_or(0),
                                    .denotation = TextUnder(entry, "denotation")},
                           .place = source_.PlaceOf(entry)});
  }

  void AddOp(const JsonValue& entry) {
    if (!HasKeys(entry, "op", {"name", "signature"})) return;
    OpSignature op{.domain = TextUnder(entry, "domain"),
                   .name = TextUnder(entry, "name"),
                   .signature = TextUnder(entry, "signature"),
                   .place = source_.PlaceOf(entry)};
    for (const JsonValue& bounds : ItemsUnder(entry, "where")) {
      op.where[bounds.key] = StringsOfList(bounds);
    }
    spec_.ops.push_back(std::move(op));
  }

  void AddLevel(const JsonValue& entry) {
    if (const std::optional<Level> level = ParseLevel(entry.text)) {
      spec_.rules[entry.key] = *level;
    } else {
      RefuseName(entry, "level", kLevelNames);
    }
  }

  Spec& spec_;
  const SpecSource& source_;
  SpecReporter& reporter_;
};

}  // namespace

Spec ReadSpec(std::string_view text, std::string_view file, Findings& findings) {
  const auto source = std::make_shared<SpecSource>(text, file);
  Spec spec{.source = source};
  SpecReporter reporter(spec, findings);
  Parsed<JsonValue> parsed = ParseJson(source->text());
  if (auto* error = std::get_if<NotationError>(&parsed)) {
    reporter.Report(checks::kSpecSyntax, error->offset, std::move(error->message),
                    std::move(error->help));
    return spec;
  }
  auto& root = std::get<JsonValue>(parsed);
  ConformToSchema(root, reporter);
  source->Index(root);
  SpecBuilder(spec, reporter).Build(root);
  return spec;
}

}  // namespace bbc::core
