#include "bindings/write_spec.h"

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/json.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

JsonValue JsonString(std::string_view text) {
  return {.kind = JsonValue::Kind::kString, .text = std::string(text)};
}

template <typename T>
JsonValue JsonNumber(T number) {
  return {.kind = JsonValue::Kind::kNumber, .text = fmt::to_string(number)};
}

JsonValue JsonBool(bool truth) {
  return {.kind = JsonValue::Kind::kBool, .text = fmt::to_string(truth)};
}

void PutMember(JsonValue& object, std::string_view key, JsonValue value) {
  value.key = key;
  object.items.push_back(std::move(value));
}

void PutUnlessEmpty(JsonValue& object, std::string_view key, JsonValue value) {
  if (!value.text.empty() || !value.items.empty()) PutMember(object, key, std::move(value));
}

template <typename Items, typename Convert>
JsonValue JsonListOf(const Items& items, const Convert& convert) {
  JsonValue list{.kind = JsonValue::Kind::kList};
  for (const auto& item : items) list.items.push_back(convert(item));
  return list;
}

template <typename Map, typename Convert>
JsonValue JsonObjectOf(const Map& map, const Convert& convert) {
  JsonValue object{.kind = JsonValue::Kind::kObject};
  for (const auto& [key, value] : map) PutMember(object, key, convert(value));
  return object;
}

JsonValue JsonOfStrings(const std::vector<std::string>& strings) {
  return JsonListOf(strings, JsonString);
}

JsonValue JsonOfRole(Role role) { return JsonString(RoleName(role)); }

JsonValue JsonOfLevel(Level level) {
  return JsonString(kLevelNames.at(static_cast<std::size_t>(level)));
}

JsonValue JsonOfDim(const DimSpec& dim) {
  return dim.fixed() ? JsonNumber(dim.min) : JsonString(ToString(dim));
}

JsonValue JsonOfInput(const InputSpec& input) { return JsonString(ToString(input)); }

JsonValue JsonOfTarget(const TargetSpec& target) {
  JsonValue object{.kind = JsonValue::Kind::kObject};
  if (target.ops) PutMember(object, "ops", JsonOfStrings(*target.ops));
  if (target.types) PutMember(object, "types", JsonOfStrings(*target.types));
  if (target.max_rank) PutMember(object, "max_rank", JsonNumber(*target.max_rank));
  if (target.static_shapes) PutMember(object, "static_shapes", JsonBool(true));
  if (!target.broadcast) PutMember(object, "broadcast", JsonBool(false));
  return object;
}

JsonValue JsonOfSlot(const SlotSpec& slot) {
  JsonValue object{.kind = JsonValue::Kind::kObject};
  PutMember(object, "name", JsonString(slot.name));
  PutMember(object, "role", JsonOfRole(slot.role));
  PutUnlessEmpty(object, "component", JsonString(slot.component));
  if (slot.slot_id) PutMember(object, "slot_id", JsonNumber(*slot.slot_id));
  PutUnlessEmpty(object, "storage", JsonObjectOf(slot.storage, JsonString));
  PutUnlessEmpty(object, "depends", JsonObjectOf(slot.depends, JsonOfRole));
  if (slot.target) PutMember(object, "target", JsonOfTarget(*slot.target));
  return object;
}

JsonValue JsonOfType(const TypeSpec& type) {
  JsonValue object{.kind = JsonValue::Kind::kObject};
  PutMember(object, "id", JsonString(type.node.id));
  PutUnlessEmpty(object, "parent", JsonString(type.node.parent));
  if (type.node.abstract) PutMember(object, "kind", JsonString("abstract"));
  PutUnlessEmpty(object, "denotation", JsonString(type.node.denotation));
  PutUnlessEmpty(object, "ffi_name", JsonString(type.node.ffi_name));
  if (type.node.wire_hash != 0) PutMember(object, "wire_hash", JsonNumber(type.node.wire_hash));
  return object;
}

JsonValue JsonOfOp(const OpSpec& op) {
  JsonValue object{.kind = JsonValue::Kind::kObject};
  PutUnlessEmpty(object, "domain", JsonString(op.domain));
  PutMember(object, "name", JsonString(op.name));
  PutMember(object, "signature", JsonString(op.signature));
  PutUnlessEmpty(object, "where", JsonObjectOf(op.where, JsonOfStrings));
  return object;
}

JsonValue JsonOfSpec(const Spec& spec, std::span<const std::string> open_dims) {
  JsonValue dims = JsonObjectOf(spec.dims, JsonOfDim);
  for (const std::string& name : open_dims) PutMember(dims, name, {});

  JsonValue object{.kind = JsonValue::Kind::kObject};
  PutUnlessEmpty(object, "slots", JsonListOf(spec.slots, JsonOfSlot));
  PutUnlessEmpty(object, "dims", std::move(dims));
  PutUnlessEmpty(object, "inputs", JsonObjectOf(spec.inputs, JsonOfInput));
  PutUnlessEmpty(object, "types", JsonListOf(spec.types, JsonOfType));
  PutUnlessEmpty(object, "ops", JsonListOf(spec.ops, JsonOfOp));
  if (spec.target) PutMember(object, "target", JsonOfTarget(*spec.target));
  PutUnlessEmpty(object, "rules", JsonObjectOf(spec.rules, JsonOfLevel));
  return object;
}

}  // namespace

std::string WriteSpec(const Spec& spec) { return WriteJson(JsonOfSpec(spec, {})); }

std::string WriteIndentedSpec(const Spec& spec, std::span<const std::string> open_dims) {
  return WriteIndentedJson(JsonOfSpec(spec, open_dims));
}

}  // namespace bbc::core
