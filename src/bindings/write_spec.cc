#include "bindings/write_spec.h"

#include <cstddef>
#include <string_view>
#include <utility>

#include "base/json.h"
#include "bindings/notation.h"
#include "bindings/roles.h"

namespace bbc::core {
namespace {

void SetUnlessEmpty(Json& object, std::string_view key, Json items) {
  if (!items.empty()) object[key] = std::move(items);
}

Json LevelJson(Level level) { return kLevelNames.at(static_cast<std::size_t>(level)); }

Json DimJson(const DimSpec& dim) { return dim.fixed() ? Json(dim.min) : Json(ToString(dim)); }

Json InputJson(const InputSpec& input) { return ToString(input); }

Json TargetJson(const Target& target) {
  Json json = Json::object();
  if (target.ops) json["ops"] = *target.ops;
  if (target.types) json["types"] = *target.types;
  if (target.max_rank) json["max_rank"] = *target.max_rank;
  if (target.static_shapes) json["static_shapes"] = true;
  if (!target.broadcast) json["broadcast"] = false;
  SetIfAny(json, "runtime", target.runtime);
  if (target.ir_version) json["ir_version"] = *target.ir_version;
  SetUnlessEmpty(json, "opsets", JsonObject(target.opsets));
  return json;
}

Json SlotJson(const Slot& slot) {
  Json json = {{"name", slot.name}, {"role", RoleName(slot.role)}};
  SetIfAny(json, "component", slot.component);
  if (slot.slot_id) json["slot_id"] = *slot.slot_id;
  SetUnlessEmpty(json, "storage", JsonObject(slot.storage));
  SetUnlessEmpty(json, "depends", JsonObject(slot.depends, RoleName));
  if (slot.target) json["target"] = TargetJson(*slot.target);
  return json;
}

Json TypeJson(const TypeSpec& type) {
  Json json = {{"id", type.node.id}};
  SetIfAny(json, "parent", type.node.parent);
  if (type.node.abstract) json["kind"] = "abstract";
  SetIfAny(json, "denotation", type.node.denotation);
  SetIfAny(json, "ffi_name", type.node.ffi_name);
  if (type.node.wire_hash != 0) json["wire_hash"] = type.node.wire_hash;
  return json;
}

Json OpJson(const OpSignature& op) {
  Json json;
  SetIfAny(json, "domain", op.domain);
  json["name"] = op.name;
  json["signature"] = op.signature;
  SetUnlessEmpty(json, "where", JsonObject(op.where));
  return json;
}

Json SpecJson(const Spec& spec, std::span<const std::string> open_dims) {
  Json dims = JsonObject(spec.dims, DimJson);
  for (const std::string& name : open_dims) {
    dims.get_ref<Json::object_t&>().emplace_back(name, nullptr);
  }

  Json json = Json::object();
  SetUnlessEmpty(json, "slots", JsonList(spec.slots, SlotJson));
  SetUnlessEmpty(json, "dims", std::move(dims));
  SetUnlessEmpty(json, "inputs", JsonObject(spec.inputs, InputJson));
  SetUnlessEmpty(json, "outputs", JsonObject(spec.outputs, InputJson));
  SetUnlessEmpty(json, "types", JsonList(spec.types, TypeJson));
  SetUnlessEmpty(json, "ops", JsonList(spec.ops, OpJson));
  if (spec.target) json["target"] = TargetJson(*spec.target);
  SetUnlessEmpty(json, "rules", JsonObject(spec.rules, LevelJson));
  return json;
}

}  // namespace

std::string WriteSpec(const Spec& spec) { return JsonText(SpecJson(spec, {}), kOneLine); }

std::string WriteIndentedSpec(const Spec& spec, std::span<const std::string> open_dims) {
  return JsonDocument(SpecJson(spec, open_dims));
}

}  // namespace bbc::core
