#include "bindings/read_spec.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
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
#include "bindings/json.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "bindings/source.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

std::vector<std::string> StringsOfList(const JsonValue& list) {
  std::vector<std::string> strings;
  strings.reserve(list.items.size());
  for (const JsonValue& item : list.items) strings.push_back(item.text);
  return strings;
}

// Puts `entry` in the place of one with its key among the first `earlier` entries, or else last.
template <typename Entry, typename KeyOf>
void PutEntry(std::vector<Entry>& entries, std::size_t earlier, Entry entry, KeyOf key_of) {
  for (Entry& old : std::span(entries).first(earlier)) {
    if (key_of(old) != key_of(entry)) continue;
    old = std::move(entry);
    return;
  }
  entries.push_back(std::move(entry));
}

// Adds JSON that conforms to the schema to a spec.
class SpecBuilder {
 public:
  SpecBuilder(Spec& spec, SpecReporter& reporter)
      : spec_(spec), source_(*spec.sources.back()), reporter_(reporter) {}

  void Build(const JsonValue& root) {
    for (const JsonValue& entry : ItemsUnder(root, "slots")) AddSlot(entry);
    for (const JsonValue& entry : ItemsUnder(root, "dims")) AddDim(entry);
    for (const JsonValue& entry : ItemsUnder(root, "inputs")) {
      AddValue(entry, ParseInputType(entry.text), spec_.inputs);
    }
    for (const JsonValue& entry : ItemsUnder(root, "outputs")) {
      AddValue(entry, ParseOutputType(entry.text), spec_.outputs);
    }
    for (const JsonValue& entry : ItemsUnder(root, "types")) AddType(entry);
    for (const JsonValue& entry : ItemsUnder(root, "ops")) AddOp(entry);
    ReadTarget(root, spec_.target);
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

  // Keys that are left out keep the values that an earlier spec gave them.
  void ReadTarget(const JsonValue& parent, std::optional<Target>& read) const {
    const JsonValue* entry = parent.Find("target");
    if (entry == nullptr) return;
    Target& target = read ? *read : read.emplace();
    target.place = source_.PlaceOf(*entry);
    if (const JsonValue* flag = entry->Find("static_shapes"))
      target.static_shapes = flag->text == "true";
    if (const JsonValue* flag = entry->Find("broadcast")) target.broadcast = flag->text == "true";
    if (const JsonValue* runtime = entry->Find("runtime")) target.runtime = runtime->text;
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
  }

  void AddSlot(const JsonValue& entry) {
    const bool complete = HasKeys(entry, "slot", {"name", "role"});
    const JsonValue* role_name = entry.Find("role");
    const std::optional<Role> role = role_name != nullptr ? RoleNamedBy(*role_name) : std::nullopt;
    Slot slot{.name = TextUnder(entry, "name"),
              .component = TextUnder(entry, "component"),
              .place = source_.PlaceOf(entry)};
    ReadTarget(entry, slot.target);
    if (const auto id = NumberUnder(entry, "slot_id")) {
      slot.slot_id = static_cast<std::uint32_t>(*id);
    }
    for (const JsonValue& port : ItemsUnder(entry, "storage")) slot.storage[port.key] = port.text;
    for (const JsonValue& needed : ItemsUnder(entry, "depends")) {
      if (const auto needed_role = RoleNamedBy(needed)) slot.depends[needed.key] = *needed_role;
    }
    if (!complete || !role) return;
    slot.role = *role;
    PutEntry(spec_.slots, earlier_slots_, std::move(slot), std::mem_fn(&Slot::name));
  }

  void AddDim(const JsonValue& entry) {
    const std::optional<std::uint64_t> size = WholeNumberOf(entry);
    Parsed<DimSpec> parsed = ParseDimSizes(size ? fmt::to_string(*size) : entry.text);
    if (DimSpec* dim = Accepted(parsed, entry)) {
      dim->place = source_.PlaceAt(entry.key_offset);
      spec_.dims[entry.key] = std::move(*dim);
    }
  }

  void AddValue(const JsonValue& entry, Parsed<InputSpec> parsed,
                std::map<std::string, InputSpec>& values) {
    if (InputSpec* value = Accepted(parsed, entry)) {
      value->place = source_.PlaceAt(entry.key_offset);
      value->text_place = source_.PlaceOf(entry);
      values[entry.key] = std::move(*value);
    }
  }

  void AddType(const JsonValue& entry) {
    static constexpr std::array<std::string_view, 2> kKinds = {"concrete", "abstract"};
    const JsonValue* kind = entry.Find("kind");
    if (kind != nullptr && std::ranges::find(kKinds, kind->text) == kKinds.end()) {
      RefuseName(*kind, "kind of type", kKinds);
    }
    if (!HasKeys(entry, "type", {"id"})) return;
    TypeSpec type{.node = {.id = TextUnder(entry, "id"),
                           .parent = TextUnder(entry, "parent"),
                           .abstract = kind != nullptr && kind->text != "concrete",
                           .ffi_name = TextUnder(entry, "ffi_name"),
                           .wire_hash = NumberUnder(entry, "wire_hash").value_or(0),
                           .denotation = TextUnder(entry, "denotation")},
                  .place = source_.PlaceOf(entry)};
    PutEntry(spec_.types, earlier_types_, std::move(type),
             [](const TypeSpec& each) { return each.node.id; });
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
      spec_.rule_places[entry.key] = source_.PlaceAt(entry.key_offset);
    } else {
      RefuseName(entry, "level", kLevelNames);
    }
  }

  Spec& spec_;
  const SpecSource& source_;
  SpecReporter& reporter_;
  std::size_t earlier_slots_ = spec_.slots.size();
  std::size_t earlier_types_ = spec_.types.size();
};

}  // namespace

void AddToSpec(const Document& document, const JsonValue& object, Spec& spec, Findings& findings) {
  std::erase(spec.sources, document.source);
  spec.sources.push_back(document.source);
  SpecReporter reporter(spec, findings);
  SpecBuilder(spec, reporter).Build(object);
}

void AddToSpec(std::string_view text, std::string_view file, Spec& spec, Findings& findings) {
  const Document document = ReadDocument(text, file, DocumentKind::kSpec, findings);
  AddToSpec(document, document.root, spec, findings);
}

Spec ReadSpec(std::string_view text, std::string_view file, Findings& findings) {
  Spec spec;
  AddToSpec(text, file, spec, findings);
  return spec;
}

}  // namespace bbc::core
